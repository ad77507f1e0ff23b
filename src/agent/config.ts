import * as v from 'valibot';
import { optional, text } from '../config/fields.ts';
import type { Tools } from '../tools/tool.ts';
import { InputError } from '../util/errors.ts';
import type {
  AdapterContext,
  AdapterDefinition,
  AgentAdapter,
  Capabilities,
  DigestInputs,
  ToolOffer,
} from './adapter.ts';
import { callableDefinition } from './adapters/callable.ts';
import { functionDefinition } from './adapters/function.ts';
import { httpDefinition } from './adapters/http.ts';
import { modelDefinition } from './adapters/model.ts';

/** The adapters that a project file can name, by their key under `system`. */
const DEFINITIONS = {
  agent: functionDefinition,
  callable: callableDefinition,
  http: httpDefinition,
  model: modelDefinition,
};

type AdapterName = keyof typeof DEFINITIONS;

export const ADAPTERS = Object.keys(DEFINITIONS) as AdapterName[];

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 86_400;
const DEFAULT_CAPABILITIES: Capabilities = {
  seesTools: true,
  setsClock: true,
  getsTools: true,
  hasOwnTools: true,
  keepsState: true,
  timesSteps: false,
};

const adapterEntries = Object.fromEntries(
  Object.entries(DEFINITIONS).map(([name, { schema, description }]) => [name, optional(schema, description)]),
) as { [Name in AdapterName]: ReturnType<typeof optional<(typeof DEFINITIONS)[Name]['schema']>> };

/** What says which agent is under test, and how to reach it. A version may override any of it. */
export const systemEntries = {
  ...adapterEntries,
  options: optional(v.record(v.string(), v.unknown()), 'Handed to the agent as `options`.'),
  speaks_first: optional(v.boolean(), 'Ask the agent for a greeting, with an empty message, before the user speaks.'),
  timeout_seconds: optional(
    v.pipe(v.number(), v.minValue(0.001), v.maxValue(MAX_TIMEOUT_SECONDS)),
    `How long one answer may take. The default is ${DEFAULT_TIMEOUT_SECONDS}.`,
  ),
  model_name: optional(text, 'The model behind the agent, for its price and its family.'),
  family: optional(text, "The family of the agent's model, where its name does not show it."),
};

export const versionSchema = v.strictObject(systemEntries);

export type SystemConfig = v.InferOutput<typeof versionSchema> & { name: string };

export function adaptersOf(config: Partial<SystemConfig>): AdapterName[] {
  return ADAPTERS.filter((adapter) => config[adapter] !== undefined);
}

/** The adapter that the settings name. There is none where the caller passes the agent in code. */
function findAdapter(config: Partial<SystemConfig>): { definition?: AdapterDefinition<unknown>; settings?: unknown } {
  const [name] = adaptersOf(config);
  return name ? { definition: DEFINITIONS[name], settings: config[name] } : {};
}

export function loadAdapter(
  config: SystemConfig,
  { root, tools, onWarning }: Pick<AdapterContext, 'root' | 'onWarning'> & { tools: Tools },
): Promise<AgentAdapter> {
  const { definition, settings } = findAdapter(config);
  if (!definition) throw new InputError(`Say how the agent is reached, with one of: ${ADAPTERS.join(', ')}.`);
  const timeout = { seconds: codeTimeoutSeconds(config), isStated: config.timeout_seconds !== undefined };
  const hasTools = Object.keys(tools).length > 0;
  return definition.load(settings, { root, onWarning, timeout, hasTools, speaksFirst: config.speaks_first ?? false });
}

/** What can be known of an agent without running it. `given` is an adapter that takes the place of the settings' one. */
export function readCapabilities(config: SystemConfig, root?: string, given?: AgentAdapter): Capabilities {
  const { definition, settings } = findAdapter(config);
  return { ...DEFAULT_CAPABILITIES, ...(given ? given.capabilities : definition?.capabilities?.(settings, root)) };
}

/** The agent's module, as `file:export`, if its adapter loads one. */
export function agentModule(config: Partial<SystemConfig>): string | undefined {
  const { definition, settings } = findAdapter(config);
  return definition?.module?.(settings);
}

/** What identifies the agent besides its module. An adapter with no `digest` has its settings among the `shared`. */
export function readDigestInputs(config: SystemConfig, root: string): Partial<DigestInputs> & { shared: object } {
  const { definition, settings } = findAdapter(config);
  const digested = ADAPTERS.filter((name) => DEFINITIONS[name].digest);
  const leftOut = ['name', 'timeout_seconds', ...digested];
  const shared = Object.fromEntries(Object.entries(config).filter(([key]) => !leftOut.includes(key)));
  return { shared, ...definition?.digest?.(settings, root) };
}

export function agentModelOf({ model, model_name, family }: SystemConfig): { model?: string; family?: string } {
  return { model: model?.model ?? model_name, family: model?.family ?? family };
}

/** How long the agent's own code, a tool or a hook may take. */
export function codeTimeoutSeconds(config: SystemConfig): number {
  return config.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;
}

/** How long one answer may take. */
export function turnTimeoutSeconds(config: SystemConfig, { timesSteps }: Capabilities): number {
  return timesSteps ? MAX_TIMEOUT_SECONDS : codeTimeoutSeconds(config);
}

export function describeTools(tools: Tools): ToolOffer[] {
  return Object.entries(tools).map(([name, { description, parameters, readOnly }]) => ({
    name,
    description,
    parameters: { type: 'object', properties: {}, ...parameters },
    readOnly: readOnly === true,
  }));
}
