import type { AgentAdapter } from '../agent/adapter.ts';
import type { Agent } from '../agent/adapters/function.ts';
import type { CassetteMode } from '../cassette/recording.ts';
import type { MiddlewareFactory } from '../engine/middleware.ts';
import type { Job } from '../engine/run-job.ts';
import type { ConversationRecord, RecordEvent } from '../record/record.ts';
import type { RunManifest, RunStatus, Selection, Shard } from '../store/manifest.ts';
import type { Result } from '../store/result.ts';
import type { StoredRun } from '../store/stored-run.ts';
import type { Budget } from './budget/budget.ts';
import type { BudgetLimits } from './budget/guard.ts';
import type { Executor } from './executor.ts';

/** What to run. */
export interface PlanOptions {
  /** A version of the agent, by its name in the project file. */
  system?: string;
  /** An agent to run in place of the one that the project file names. */
  agent?: Agent;
  /** The same, for an agent that takes more than a function to reach. */
  adapter?: AgentAdapter;
  /** Wraps the calls of every conversation. The first is outermost. */
  middleware?: readonly MiddlewareFactory[];
  /** A simulated user, by its name in the project file. */
  user?: string;
  selection?: Selection;
  /** Only this part of the selection. `mergeRuns` joins the parts. */
  shard?: Shard;
  replicates?: number;
  cassettes?: CassetteMode;
  concurrency?: number;
  /** An unfinished run to go on with. It decides the agent, the user, the selection and the replicates. */
  resume?: StoredRun;
  /** Runs the conversations elsewhere, so that this process needs neither the agent nor any model's key. */
  executor?: Executor;
  onWarning?(message: string): void;
}

/** Why a run ends before its last conversation. */
export interface Stop {
  status: Exclude<RunStatus, 'running' | 'complete'>;
  reason: string;
}

export interface Progress {
  planned: number;
  done: number;
  scored: number;
  passed: number;
}

/**
 * Asked before a conversation starts, and so before its setup hook. True starts it, and a `Stop` ends the run once
 * those under way are finished. After false, it is asked again when a conversation ends or `askAgain` is called.
 */
export type Admit = (job: Job, state: { running: number; askAgain(): void }) => boolean | Stop;

/** How to watch, limit and stop a run. */
export interface RunControls extends BudgetLimits {
  /** Limits that several runs share, in place of `maxCalls` and `maxCost`. */
  budget?: Budget;
  admit?: Admit;
  /** Cuts off the conversations under way. The reason may be a `Stop`; otherwise the run counts as interrupted. */
  signal?: AbortSignal;
  /** Asked after each conversation. Those under way are finished, and no other starts. */
  stopWhen?(result: Result): Stop | undefined;
  onStart?(manifest: RunManifest, progress: Progress): void;
  onEvent?(event: RecordEvent, scenario: string): void;
  onResult?(result: Result, progress: Progress, record: ConversationRecord): void;
}

export interface RunOptions extends PlanOptions, RunControls {}
