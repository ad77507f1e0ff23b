import type { Ending } from '../../record/ending.ts';
import type { RecordEvent } from '../../record/record.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Item } from '../../wire/items.ts';

export interface LogPosition {
  file: string;
  line?: number;
}

export type PlacedItem = Item & { place?: LogPosition };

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
  /** From `runs export`, for a conversation that items cannot hold. They take the place of the items' events. */
  events?: RecordEvent[];
  id?: string;
  replicate?: number;
  /** Where the log says how the conversation ended. */
  ending?: Ending;
  error?: string;
  trial?: Trial;
}

/** A conversation, and where it starts. */
export interface Found extends Logged {
  /** An item has a place of its own where the conversation is spread over several entries. */
  items: PlacedItem[];
  place: LogPosition;
}

export interface LogFile {
  path: string;
  /** Relative to the working folder where it lies inside it, with forward slashes. */
  name: string;
  size: number;
}

/** A line of JSON Lines, an element of a top-level array, a whole document or a table's row. */
export interface Entry {
  value: unknown;
  place: LogPosition;
  /** Which of the file's top-level arrays holds it. */
  list?: number;
  format?: string;
  /** It is a row of a plain table, so all its values are text. */
  isRow?: boolean;
  /** It could not be parsed, and `value` has only the fields that could still be read. */
  isBroken?: boolean;
}
