import { AdaptiveLimiter } from '../../net/limiter.ts';
import type { RunPlan } from '../../run/plan.ts';
import { onAbort, sleep } from '../../util/async.ts';
import type { QueueConnection } from './connection.ts';
import type { QueueJob, RunAnnouncement } from './protocol.ts';
import { runQueueJob } from './run-job.ts';
import { PREFIX, type QueueState } from './state.ts';

export const POLL_MS = 250;
/** A scenario that outlives more of its workers than this probably kills them. */
const MAX_TAKEOVERS = 2;

export interface WorkerSession {
  link: QueueConnection;
  url: string;
  call: RunAnnouncement;
  queueState: QueueState;
  plan: RunPlan;
  leaseSeconds: number;
  signal?: AbortSignal;
  onConversation(): void;
}

/** Works for one session until it closes or the signal aborts. What is unfinished goes back into the queue. */
export async function runWorkerSession(shift: WorkerSession): Promise<void> {
  const { link, call, queueState, plan, leaseSeconds, onConversation } = shift;
  const scenarios = new Map(plan.entries.map(({ scenario }) => [scenario.id, scenario]));
  const end = new AbortController();
  const ignoreAbort = onAbort(shift.signal, () => end.abort());
  if (shift.signal?.aborted) end.abort();
  const holder = { plan, queueState, limiter: new AdaptiveLimiter(), signal: end.signal, onConversation };
  const worker = new link.bullmq.Worker<QueueJob>(
    call.session,
    async (job, token = '') => {
      const scenario = scenarios.get(job.data.scenario);
      if (!scenario) throw new Error(`The worker's suite has no scenario ${job.data.scenario}.`);
      if (await runQueueJob(holder, job.data, scenario, token)) return;
      if (!(await queueState.isOpen())) end.abort();
      // This fails when the job is another's by now, or gone with its session.
      await job.moveToWait(token).catch(() => undefined);
      throw new link.bullmq.WaitingError();
    },
    {
      prefix: PREFIX,
      connection: { url: shift.url },
      concurrency: Math.max(1, Math.floor(plan.concurrency / call.replicates)),
      lockDuration: leaseSeconds * 1000,
      stalledInterval: leaseSeconds * 200,
      maxStalledCount: MAX_TAKEOVERS,
    },
  );
  // BullMQ reconnects by itself, and an outage that lasts fails the loop below.
  worker.on('error', () => {});
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= worker.close(link.redis.status !== 'ready'));
  // At once, so that a job that is handed back is not taken again.
  onAbort(end.signal, () => void close());
  try {
    while (!end.signal.aborted && (await queueState.isOpen())) {
      await queueState.listen(leaseSeconds);
      await sleep(POLL_MS, end.signal).catch(() => undefined);
    }
  } finally {
    ignoreAbort();
    end.abort();
    await close();
  }
}
