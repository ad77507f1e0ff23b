import type { Ending } from '../../record/ending.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Json } from '../../util/json.ts';

/** What a tool gave back. */
export interface LoggedOutcome {
  value: Json;
  failed: boolean;
}

export interface CallItem {
  kind: 'call';
  id?: string;
  name: string;
  args: Json;
  /** Known from the tool's own span. A result among the messages replaces its value. */
  outcome?: LoggedOutcome;
}

export interface ResultItem extends LoggedOutcome {
  kind: 'result';
  id?: string;
  name?: string;
}

export interface TextItem {
  kind: 'system' | 'user' | 'agent';
  text: string;
}

/** Something that a record has no place for. It travels with the messages, so a repeated history counts it once. */
export interface OmittedItem {
  kind: 'omitted';
  reason: string;
}

/** Every format is read into a list of these. */
export type Item = TextItem | CallItem | ResultItem | OmittedItem;

/** What was sent to a model or an agent, and what came back. */
export interface ModelExchange {
  input: Item[];
  output: Item[];
}

export interface LogPosition {
  file: string;
  line?: number;
}

/** A benchmark's trial of one of its tasks. */
export interface Trial {
  /** Null when the benchmark could not score the trial. */
  passed: boolean | null;
  /** Absent when the trial crashed before its task was written down. */
  task?: { scenario: Scenario; digest: string };
  setup: BenchmarkSetup;
}

/** What all trials of one run have in common. */
export interface BenchmarkSetup {
  benchmark: string;
  agentModel?: string;
  userModel?: string;
  /** A digest of all that the file says about its simulated user. */
  userVersion: string;
}

/** One conversation as a log has it. */
export interface Logged {
  format: string;
  items: Item[];
  id?: string;
  replicate?: number;
  /** Where the log says how the conversation ended. */
  ending?: Ending;
  error?: string;
  trial?: Trial;
}

/** A conversation, and where it starts. */
export interface Found extends Logged {
  place: LogPosition;
}
