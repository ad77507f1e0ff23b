import * as v from 'valibot';
import { count, optional, text } from '../config/fields.ts';
import { modelEntries } from '../model/config.ts';
import { httpSchema, placeholdersOf } from './http/config.ts';
import { readSystemPrompt } from './system-prompt.ts';

export const ADAPTERS = ['agent', 'callable', 'http', 'model'] as const;

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 86_400;

export type Adapter = (typeof ADAPTERS)[number];

const modelAgentSchema = v.strictObject({
  ...modelEntries,
  thinking: optional(
    v.boolean(),
    "false turns thinking off where the model allows it. The default is the model's own.",
  ),
  system_prompt: optional(text, 'The system prompt. It may use {now}, {context.NAME} and {options.NAME}.'),
  system_prompt_file: optional(text, 'A file that holds the system prompt.'),
  max_steps: optional(count, 'The most model calls in one turn. The default is 30.'),
});

export type ModelAgentConfig = v.InferOutput<typeof modelAgentSchema>;

/** What says which agent is under test, and how to reach it. A version may override any of it. */
export const systemEntries = {
  agent: optional(text, 'A module whose default export answers one turn. Sparring runs the loop.'),
  callable: optional(text, 'module:function that runs its own loop through currentCase().'),
  http: optional(httpSchema, 'An agent behind a URL, in any language.'),
  model: optional(modelAgentSchema, "A model and a system prompt. Sparring runs the loop with the project's tools."),
  options: optional(v.record(v.string(), v.unknown()), 'Handed to the agent as `options`.'),
  speaks_first: optional(v.boolean(), 'Ask the agent for a greeting, with an empty message, before the user speaks.'),
  timeout_seconds: optional(
    v.pipe(v.number(), v.minValue(0.001), v.maxValue(MAX_TIMEOUT_SECONDS)),
    'How long one answer may take. The default is 120.',
  ),
  model_name: optional(text, 'The model behind the agent, for its price and its family.'),
  family: optional(text, "The family of the agent's model, where its name does not show it."),
};

export const versionSchema = v.strictObject(systemEntries);

export type SystemConfig = v.InferOutput<typeof versionSchema> & { name: string };

export function adaptersOf(config: Partial<SystemConfig>): Adapter[] {
  return ADAPTERS.filter((adapter) => config[adapter] !== undefined);
}

export interface Capabilities {
  /** Its tool calls can reach the record. */
  seesTools: boolean;
  /** It is told the frozen time. */
  setsClock: boolean;
  /** It can call the project's tools, and so change the fixtures' state. */
  getsTools: boolean;
  /** It can report calls to tools that the project does not declare. */
  hasOwnTools: boolean;
}

/** What can be known of a system without running it. A prompt file is read only when `root` is given. */
export function readCapabilities({ http, model }: SystemConfig, root?: string): Capabilities {
  if (model) {
    const prompt = root === undefined ? model.system_prompt : readSystemPrompt(model, root);
    return { seesTools: true, setsClock: prompt?.includes('{now}') ?? false, getsTools: true, hasOwnTools: false };
  }
  if (!http) return { seesTools: true, setsClock: true, getsTools: true, hasOwnTools: true };
  const sent = placeholdersOf(http);
  const getsTools = sent.includes('mcp_url');
  const hasOwnTools = Boolean(http.tool_calls);
  return { seesTools: getsTools || hasOwnTools, setsClock: getsTools || sent.includes('now'), getsTools, hasOwnTools };
}

export function agentModelOf({ model, model_name, family }: SystemConfig): { model?: string; family?: string } {
  return { model: model?.model ?? model_name, family: model?.family ?? family };
}

/** How long the agent's own code, a tool or a hook may take, in seconds. */
export function codeTimeoutSeconds(config: SystemConfig): number {
  return config.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;
}

/** How long one answer may take. A model's turn includes our own queue and retries, so its steps are timed instead. */
export function turnTimeoutSeconds(config: SystemConfig): number {
  return config.model ? MAX_TIMEOUT_SECONDS : codeTimeoutSeconds(config);
}
