import { posix } from 'node:path';
import { listFields } from '../../../check/fields.ts';
import { listKeyVariables, type ServerConfig, VARIABLE_NAME } from '../../../model/config.ts';
import { LOOPBACK } from '../../../net/route.ts';
import { ENVIRONMENT_FILES, VARIABLE } from '../../../project/environment.ts';
import { InputError } from '../../../util/errors.ts';
import { isObject } from '../../../util/json.ts';
import { asFields, asText, type Fields } from '../../../wire/fields.ts';
import type { Repository } from './repository.ts';

const CREDENTIAL = /(?:^|_)(?:API_?KEY|KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)(?:_|$)/i;
const HOSTED = ['openai', 'anthropic', 'google'] as const;
/** The keys that providers' SDKs read by themselves, by the SDKs' names in a list of packages. */
const SDK_KEYS = {
  OPENAI_API_KEY: /\bopenai\b/,
  ANTHROPIC_API_KEY: /\banthropic\b/,
  GOOGLE_API_KEY: /\bgoogle[-/](?:adk|genai)\b/,
  GOOGLE_GENERATIVE_AI_API_KEY: /@ai-sdk\/google"/,
};

export interface Variables {
  secrets: string[];
  /** Other settings, which may be variables or secrets of the repository. */
  settings: string[];
  /** The user's or a judge's model is on the developer's machine, so CI has only its recordings. */
  needsReplay: boolean;
  toDo: string[];
}

/** The environment that a run of the project needs. It goes by names alone, so no value can reach the workflow. */
export function findVariables(
  project: Fields,
  repository: Repository,
  folder: string,
  manifests: readonly string[],
): Variables {
  const system = asFields(project.system);
  const user = asFields(system.simulated_user);
  const ours = [user, user.goal_check, project.judge].filter(isObject);
  const proxied = [system.model_proxy].flat().filter(isObject);
  const theirs = [...[system.model].filter(isObject), ...proxied];
  const toDo: string[] = [];

  const required = listFields(project).flatMap(({ value }) =>
    variablesIn(value).filter(({ fallback }) => fallback === undefined),
  );
  const addresses = [system.http, system.a2a, system.ag_ui, system.websocket].map((way) => asFields(way).url ?? way);
  const agentSide = [...theirs.map(({ base_url }) => base_url), ...(system.start ? [] : addresses)];
  const ourSide = ours.map(({ base_url }) => base_url);
  // An address whose default is this machine has to be given another in CI.
  const overrides = [...ourSide, ...agentSide].flatMap((url) =>
    variablesIn(url).filter(({ fallback }) => isLocal(fallback)),
  );
  const isStuckLocal = (url: unknown): boolean =>
    isLocal(withDefaults(url)) && !variablesIn(url).some(({ fallback }) => isLocal(fallback));
  const needsReplay = ourSide.some(isStuckLocal);
  if (needsReplay) {
    toDo.push(
      "A runner cannot reach the users' or the judge's model on localhost, so the check replays, and a new answer is unscored. Give it a hosted model.",
    );
  }
  if (agentSide.some(isStuckLocal)) {
    toDo.push(
      'The agent or its model is on localhost, where a runner has nothing. Set system.start, or add a step that starts it.',
    );
  }

  const runsCode = ['agent', 'callable', 'command', 'start'].some((key) => key in system);
  const inEnvFiles = [...ENVIRONMENT_FILES, '.env.example'].flatMap((name) =>
    Array.from(
      repository.text(posix.join(folder, name)).matchAll(/^[ \t]*(?:export )?([A-Za-z_]\w*)[ \t]*=/gm),
      ([, key = '']) => key,
    ),
  );
  const usesSdk = runsCode || ours.some(({ provider }) => provider === 'ai_sdk');
  const packages = usesSdk && proxied.length === 0 ? manifests.map((path) => repository.text(path)).join('\n') : '';
  const names = [...required, ...overrides].map(({ name }) => name);
  const secrets = new Set([
    ...[...ours, ...[system.model].filter(isObject)].flatMap(keyOf),
    ...proxied.flatMap(({ base_url }) => HOSTED.flatMap((provider) => keyOf({ provider, base_url }))),
    ...Object.entries(SDK_KEYS).flatMap(([key, sdk]) => (sdk.test(packages) ? key : [])),
    ...[...names, ...inEnvFiles].filter((name) => CREDENTIAL.test(name)),
  ]);
  const settings = new Set(names.filter((name) => !secrets.has(name)));
  const others = [...new Set(inEnvFiles)].filter((name) => !secrets.has(name) && !settings.has(name));
  if (others.length > 0)
    toDo.push(`If a run needs these from .env, add them to the workflow's env: ${others.join(', ')}.`);
  return { secrets: [...secrets].sort(), settings: [...settings].sort(), needsReplay, toDo };
}

/** The text as a runner reads it when none of its variables is set. */
export function withDefaults(value: unknown): string | undefined {
  return asText(value)?.replace(VARIABLE, (written, escaped, _name, fallback) =>
    escaped ? written.slice(1) : (fallback ?? ''),
  );
}

function variablesIn(value: unknown): { name: string; fallback?: string }[] {
  return [...String(value).matchAll(VARIABLE)].flatMap(([, escaped, name = '', fallback]) =>
    escaped ? [] : { name, fallback },
  );
}

function isLocal(url: string | undefined): boolean {
  return LOOPBACK.test(URL.parse(url ?? '')?.hostname ?? '');
}

function keyOf(model: Fields): string[] {
  const [provider, base_url, api_key_env] = [model.provider, model.base_url, model.api_key_env].map(
    (value) => withDefaults(value) || undefined,
  );
  const [name] = listKeyVariables({ provider, base_url, api_key_env } as ServerConfig);
  // People paste the key itself there, and it must not be copied into a second file.
  if (name && !VARIABLE_NAME.test(name)) {
    throw new InputError(
      'api_key_env must be the name of an environment variable, such as MY_API_KEY, and not the key itself.',
    );
  }
  return name ? [name] : [];
}
