import type { ReportedModel } from '../record/reported-models.ts';
import type { Usage } from '../record/usage.ts';
import type { Json } from '../util/json.ts';

export const RECORDING_KINDS = ['user', 'goal_check', 'judge', 'tools', 'agent'] as const;

export type RecordingKind = (typeof RECORDING_KINDS)[number];

/**
 * `auto` replays hits and records misses. `replay` calls nothing that can be recorded. `record` records afresh.
 * `no_record` replays hits and generates misses, but leaves the files alone.
 */
export const CASSETTE_MODES = ['auto', 'replay', 'record', 'no_record'] as const;

export type CassetteMode = (typeof CASSETTE_MODES)[number];

export type HistoryEntry = [speaker: 'user' | 'agent', text: string];

/** One line of a cassette. */
export interface Recording {
  kind: RecordingKind;
  replicate?: number;
  turn?: number;
  /** The messages since the recording that this one comes `after`. Storing no more keeps a cassette linear. */
  heard?: HistoryEntry[];
  /** For a tool: its name and arguments. For the agent's model: the request's last message. */
  call?: Json;
  reply: Json;
  model?: string;
  reported?: ReportedModel;
  usage?: Usage;
  key: string;
  /** The digest of everything in the key but the conversation, which tells a stale recording from a miss. */
  setup: string;
  /** For a tool: the digest of its code. */
  code?: string;
  /** For a tool: the digests of the files that its reply may depend on, by path from the project's folder. */
  reads?: Record<string, string>;
  after?: string;
  /** A live call followed this write, so it is replayed only under `--replay`. */
  needed_live?: true;
  /** 0.1.0 made this recording, under this key. It kept one answer for all repeats of a tool call. */
  former_key?: string;
}

/** What is known of a recording before its call is made. */
export type Wanted = Omit<Recording, 'reply'>;

export interface CassetteCounts {
  hits: number;
  /** The agent said something new, or nothing was recorded yet. */
  misses: number;
  /** The simulator or the scenario changed. */
  stale: number;
}

export type CountsByKind = Partial<Record<RecordingKind, CassetteCounts>>;
