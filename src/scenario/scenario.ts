import type { Json, JsonObject } from '../util/json.ts';

// Types that mirror a file keep the file's snake_case keys.

/** A checker by name, ready-made or from the project's checks module, with its settings if it takes any. */
export type CheckerSpec = string | ({ name: string } & JsonObject);

/**
 * Tool name -> the values that a successful call must contain. A list asks for one call per item, so `[]` asks for
 * none. Two keys are not tools: `state` (values that the final state must contain) and `checker` (a `CheckerSpec`).
 */
export type StructuredGoal = Record<string, Json>;

export type Goal = string | StructuredGoal;

/** A line that the user says at a fixed turn, a check on the agent, or both. */
export interface Constraint {
  id: string;
  /** Given together with `utterance`. Without them the checker holds from the start. */
  state_at_turn?: number;
  utterance?: string;
  checker?: CheckerSpec;
  critical?: boolean;
}

export interface Interruption {
  at_turn: number;
  utterance: string;
  /** True: the user goes back to its goal by itself. False: it leaves that to the agent. */
  resumes_goal: boolean;
}

/** How the rule-played user reacts. */
export interface UserRule {
  /** A regular expression, matched against the agent's last answer in any letter case. */
  when: string;
  /** With several wordings, the seed picks one. `{name}` stands for a fact, `{goal.tool.argument}` for a goal value. */
  say: string[];
  leave?: boolean;
  once?: boolean;
}

/** Both spellings of a scenario load into this. */
export interface Scenario {
  id: string;
  persona: string;
  goal: Goal;
  /** What the user wants, in words. The user is told this in place of a structured goal. */
  intent?: string;
  /** A change of mind: what the user wants before `until_turn`. */
  earlier_goal?: { goal: Goal; until_turn: number };
  /** Only the user knows these. */
  facts: JsonObject;
  /** Only the agent, tools and hooks see this. */
  context: JsonObject;
  /** Only the judge sees these. */
  expect: string[];
  /** Directions for the model-played user. They outrank the built-in ones. */
  instructions?: string;
  /** Messages in the voice that the model-played user should take. */
  style_examples: string[];
  opening_utterance?: string;
  constraints: Constraint[];
  interruptions: Interruption[];
  rules: UserRule[];
  /** Top-level keys that replace those of the fixtures' initial state. */
  state?: JsonObject;
  /** Tools whose writes need no place in the goal. */
  allow?: string[];
  /** Go on until the user leaves, and judge at the end. */
  hold_open: boolean;
  /** The user leaves after this many answers in a row that make no progress toward the goal. */
  patience?: number;
  max_turns?: number;
  seed: number;
  /** An ISO 8601 instant in UTC. */
  now?: string;
  tags: string[];
  /** Set on a harder variant of another scenario. */
  variant?: { of: string; kind: string };
  /** Set on a scenario that was drafted from a real conversation. */
  origin?: { run: string; conversation: string };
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
