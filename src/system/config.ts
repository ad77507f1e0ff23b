import * as v from 'valibot';
import { optional, text } from '../input/fields.ts';

export const ADAPTERS = ['agent', 'callable'] as const;

const DEFAULT_TIMEOUT_SECONDS = 120;

export type Adapter = (typeof ADAPTERS)[number];

/** What says which agent is under test, and how to reach it. A version may override any of it. */
export const systemEntries = {
  agent: optional(text, 'A module whose default export answers one turn. Sparring runs the loop.'),
  callable: optional(text, 'module:function that runs its own loop through currentCase().'),
  options: optional(v.record(v.string(), v.unknown()), 'Handed to the agent as `options`.'),
  speaks_first: optional(v.boolean(), 'Ask the agent for a greeting, with an empty message, before the user speaks.'),
  timeout_seconds: optional(
    v.pipe(v.number(), v.minValue(0.001), v.maxValue(86_400)),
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

/** What can be known of a system without loading it. */
export function capabilitiesOf(_config: SystemConfig): { seesTools: boolean; setsClock: boolean } {
  return { seesTools: true, setsClock: true };
}

export function agentModelOf({ model_name, family }: SystemConfig): { model?: string; family?: string } {
  return { model: model_name, family };
}

/** How long one answer may take, in seconds. */
export function timeoutOf(config: SystemConfig): number {
  return config.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;
}
