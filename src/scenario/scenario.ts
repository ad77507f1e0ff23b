import type * as v from 'valibot';
import type { Json, JsonObject } from '../util/json.ts';
import type { constraintSchema, flatSchema, pinnedLineSchema, userRuleSchema, visitSchema } from './schema.ts';

// These types keep a file's snake_case keys. The schemas describe each field.

/** A checker by name, built-in or from the project's checks module, with its settings if it takes any. */
export type CheckerSpec = string | ({ name: string } & JsonObject);

/**
 * Tool name -> the values that a successful call must contain. A list asks for one call per item, so `[]` asks for
 * none. Two keys are not tools: `state` (values that the final state must contain) and `checker` (a `CheckerSpec`).
 */
export type StructuredGoal = Record<string, Json>;

export type Goal = string | StructuredGoal;

/** A line that the user says at a fixed turn, a check on the agent, or both. */
export interface Constraint extends v.InferOutput<typeof constraintSchema> {
  id: string;
}

export type UserRule = v.InferOutput<typeof userRuleSchema>;

export type Visit = v.InferOutput<typeof visitSchema>;

export type PinnedLine = v.InferOutput<typeof pinnedLineSchema>;

/** A scenario as it is written in the flat spelling, before defaults are filled in. */
export type FlatScenario = v.InferOutput<typeof flatSchema>;

type Defaulted = 'facts' | 'context' | 'expect' | 'style_examples' | 'rules' | 'hold_open' | 'seed' | 'tags';

/** Both spellings of a scenario load into this. */
export interface Scenario extends Omit<FlatScenario, Defaulted | '$schema'>, Required<Pick<FlatScenario, Defaulted>> {
  constraints: Constraint[];
  interruptions: { at_turn: number; utterance: string; resumes_goal: boolean }[];
}

export interface SuiteEntry {
  scenario: Scenario;
  /** Of the content, whatever the formatting, key order, spelling or file format. */
  digest: string;
  file: string;
  line?: number;
  /** Only where a stored scenario's credentials could not be put back: the digests that it had with them. */
  exact?: { identity: string; untagged: string };
}

export interface Suite {
  /** In the order of their files' paths, then as written. */
  entries: SuiteEntry[];
  /** Of the scenarios' digests, whatever their order or files. */
  digest: string;
}
