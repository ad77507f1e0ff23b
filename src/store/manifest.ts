import type { CassetteMode } from '../cassette/recording.ts';
import type { ReportedModels } from '../record/reported-models.ts';
import type { Format } from '../util/files.ts';
import type { Instrument, Sources } from './sources.ts';

export const RUN_FORMAT: Format = { format: 'sparring-run', version: 2 };

export const RUN_FILES = {
  manifest: 'run.json',
  scenarios: 'scenarios.jsonl',
  state: 'state.json',
  conversations: 'conversations.jsonl',
  results: 'results.jsonl',
  recordings: 'recordings.jsonl',
  reads: 'reads.jsonl',
  private: 'private.jsonl',
  lock: 'lock',
} as const;

export interface ModelInfo {
  model?: string;
  family?: string;
}

export interface SystemInfo extends ModelInfo {
  name: string;
  /** `agent`, `callable`, `http`, `model`, or the format of an imported log. */
  adapter: string;
  /** Of its settings and its code. */
  digest: string;
  sees_tools: boolean;
  sets_clock: boolean;
}

export interface UserInfo extends ModelInfo {
  name: string;
  provider: string;
  /** Of its model, sampling, budget and prompts. Realism labels are valid for one version. */
  version: string;
}

/** One of `count` parts of a run, numbered from 1. */
export interface Shard {
  index: number;
  count: number;
}

export interface Selection {
  /** Scenario ids, in which `*` stands for anything. */
  ids?: string[];
  tags?: string[];
  /** The scenarios were picked for how they did in this earlier run. Such a run is never compared or gated. */
  by_outcome?: string;
  /** Only this part of the scenarios that the rest selects. */
  shard?: Shard;
}

/** Per million tokens, in whatever currency the project uses. */
export interface Price {
  input: number;
  output: number;
  cached_input?: number;
  cache_write?: number;
}

export type RunStatus = 'running' | 'complete' | 'incomplete' | 'interrupted' | 'stopped_early';

/** What a run was, as stored in run.json. */
export interface RunManifest extends Format {
  id: string;
  created: string;
  finished?: string;
  status: RunStatus;
  /** Why it did not go on to the end. */
  stopped_because?: string;
  /** Of the whole suite, also when only a part of it was run. */
  suite_digest: string;
  suite_size: number;
  /** Conversations: the selected scenarios times the replicates. */
  planned: number;
  replicates: number;
  /** The number of the first replicate. Reruns start higher, so that they meet other users. */
  first_replicate?: number;
  /** The most conversations at once. A run without it is of an older version, whose times included our queues. */
  concurrency?: number;
  system: SystemInfo;
  /** Absent when the users were real people. */
  simulated_user?: UserInfo;
  goal_check?: ModelInfo;
  judge?: ModelInfo;
  instrument: Instrument;
  /** From the project file, lower-cased, so that what is shown of the run can be masked without it. */
  personal_fields?: string[];
  /** Compare agents and instruments with the functions in sources.ts, and never by their digests alone. */
  sources?: Sources;
  reported_models?: ReportedModels;
  selection?: Selection;
  /** Set on a run that another command made for its own use, such as `noise`. It is never `latest`. */
  purpose?: string;
  /** For the purpose `rerun`: the run whose scenarios it ran again. */
  rerun_of?: string;
  cassette_mode?: CassetteMode;
  /** From the project file, by model name. */
  prices?: Record<string, Price>;
  imported_from?: string[];
  rescored_from?: string;
  /** The ids of its shards. */
  merged_from?: string[];
  /** Written at the end, so that a list of runs need not read their results. */
  totals?: { scored: number; passed: number };
}
