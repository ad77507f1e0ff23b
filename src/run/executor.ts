import { caseIfAny } from '../agent/case.ts';
import type { CassetteCache } from '../cassette/cache.ts';
import type { Recording } from '../cassette/recording.ts';
import { guardExit } from '../engine/guard-exit.ts';
import type { Job, JobOutcome } from '../engine/run-job.ts';
import type { EngineSetup } from '../engine/setup.ts';
import { currentSlot, failCurrentConversation } from '../engine/slot.ts';
import { AdaptiveLimiter } from '../net/limiter.ts';
import type { JournalLine } from '../store/stored-run.ts';
import { patchDate } from '../tools/patch-date.ts';
import { memo } from '../util/memo.ts';
import type { BudgetGuard } from './budget/guard.ts';
import type { LoadedRun } from './load-agent.ts';
import type { RunControls } from './options.ts';
import type { ResolvedRun } from './resolve.ts';
import { Scheduler } from './scheduler/scheduler.ts';
import type { RunStopper } from './stopper.ts';

/** Conversations to run, and where their outcomes go. */
export interface JobBatch extends Pick<RunControls, 'admit' | 'onEvent'> {
  /** A scenario's replicates are neighbours. */
  jobs: readonly Job[];
  cache: Pick<CassetteCache, 'use'>;
  stopper: RunStopper;
  /** A conversation that had begun is to be run again later. */
  onSetAside?(conversation: string): void;
  store(outcome: JobOutcome): void;
}

/** A run, from its start or its resumption until it stops. */
export interface RunContext extends JobBatch, Pick<EngineSetup, 'onLateActs' | 'onWithdrawn'> {
  id: string;
  /** The budget's, which every call has to go through. */
  guard?: BudgetGuard;
  onTurn?(conversation: string, turn: number): void;
  /** By scenario: the replies that were paid for before the run was resumed. */
  recovered: ReadonlyMap<string, readonly Recording[]>;
  /** Adds to those, before the scenario's cassette is used. */
  recover(line: JournalLine): void;
}

/** Runs the conversations until all are stored or the stopper ends the run. */
export type Executor = (resolved: ResolvedRun, context: RunContext) => Promise<void>;

/** `settle` is awaited after the last conversation, while a verdict can still be withdrawn. */
export function localExecutor(
  loaded: LoadedRun,
  settle = (stopper: RunStopper): Promise<unknown> | undefined => loaded.adapter.settle?.(stopper.signal),
): Executor {
  return async (_resolved, context) => {
    const { guard, onTurn, onLateActs, onWithdrawn } = context;
    const middleware = guard ? [...loaded.middleware, guard.middleware(loaded.run, onTurn)] : loaded.middleware;
    await runLocally({ ...loaded, middleware, onLateActs, onWithdrawn }, context);
    await settle(context.stopper);
  };
}

/** A worker runs several batches at once. They share a limiter, and so a scheduler. */
const schedulers = new WeakMap<AdaptiveLimiter, Scheduler>();

export function runLocally(loaded: LoadedRun, batch: JobBatch, limiter = new AdaptiveLimiter()): Promise<void> {
  guardExit(refusesExit);
  if (loaded.project.settings.patch_date) patchDate(() => caseIfAny()?.now.getTime());
  return memo(schedulers, limiter, () => new Scheduler(loaded, limiter)).run(batch);
}

function refusesExit(error: Error): boolean {
  failCurrentConversation(error);
  return currentSlot() !== undefined;
}
