import type { Recording } from '../cassette/recording.ts';
import type { Shelf } from '../cassette/shelf.ts';
import { caseIfAny } from '../conversation/case.ts';
import { guardExit } from '../conversation/guard-exit.ts';
import { AdaptiveLimiter } from '../model/limiter.ts';
import type { JournalLine } from '../store/stored-run.ts';
import { patchDate } from '../world/patch-date.ts';
import type { Brake } from './brake.ts';
import type { RunControls } from './options.ts';
import type { RunPlan } from './plan.ts';
import { type Job, type Outcome, play } from './play.ts';

/** Conversations to be held, and where what comes of them goes. */
export interface Work {
  /** A scenario's replicates are neighbours. */
  jobs: readonly Job[];
  shelf: Pick<Shelf, 'use'>;
  brake: Brake;
  controls: Pick<RunControls, 'onEvent' | 'onUsage'>;
  store(outcome: Outcome): void;
}

/** A run, from its start or its resumption until it stops. */
export interface Session extends Work {
  id: string;
  /** By scenario: the replies that were paid for before this session. */
  recovered: ReadonlyMap<string, readonly Recording[]>;
  /** Adds to those, before the scenario's cassette is used. */
  recover(line: JournalLine): void;
}

/** Holds a session's conversations until all are stored or the brake stops it. */
export type Venue = (plan: RunPlan, session: Session) => Promise<void>;

export async function holdHere(plan: RunPlan, work: Work, limiter = new AdaptiveLimiter()): Promise<void> {
  const { jobs, shelf, brake, controls, store } = work;
  guardExit();
  if (plan.project.settings.patch_date) patchDate(() => caseIfAny()?.now.getTime());
  const surroundings = { limiter, signal: brake.signal, onEvent: controls.onEvent, onUsage: controls.onUsage };
  const queue = jobs.values();

  async function lane(): Promise<void> {
    for (const job of queue) {
      if (brake.stop) return;
      await shelf.use(job.scenario.id, async (cassette) => store(await play(plan, job, { ...surroundings, cassette })));
    }
  }

  const crash = (error: unknown): void => brake.crash(error);
  await Promise.all(Array.from({ length: Math.min(plan.concurrency, jobs.length) }, () => lane().catch(crash)));
}
