import { AdaptiveLimiter } from '../../net/limiter.ts';
import { BudgetGuard } from '../../run/budget/guard.ts';
import { onAbort, sleep } from '../../util/async.ts';
import type { QueueConnection } from './connection.ts';
import type { QueueJob, RunAnnouncement } from './protocol.ts';
import { type QueueJobContext, runQueueJob } from './run-job.ts';
import { PREFIX } from './state.ts';

export const POLL_MS = 250;
/** A scenario that outlives more of its workers than this probably kills them. */
const MAX_TAKEOVERS = 2;

interface WorkerSession extends Pick<QueueJobContext, 'loaded' | 'queueState' | 'onConversation'> {
  connection: QueueConnection;
  url: string;
  announcement: RunAnnouncement;
  leaseSeconds: number;
  signal?: AbortSignal;
}

/** Works for one session until it closes or the signal aborts. What is unfinished goes back into the queue. */
export async function runWorkerSession(session: WorkerSession): Promise<void> {
  const { connection, announcement, queueState, leaseSeconds, onConversation } = session;
  const { budget, spec } = announcement;
  const guard = budget && new BudgetGuard(budget.limits, (amount) => queueState.spend(amount));
  const loaded = {
    ...session.loaded,
    middleware: guard ? [guard.middleware({ ...session.loaded.run, prices: budget.prices })] : [],
  };
  const scenarios = new Map(loaded.entries.map(({ scenario }) => [scenario.id, scenario]));
  const end = new AbortController();
  const ignoreAbort = onAbort(session.signal, () => end.abort());
  if (session.signal?.aborted) end.abort();
  const context = { loaded, guard, queueState, limiter: new AdaptiveLimiter(), signal: end.signal, onConversation };
  const worker = new connection.bullmq.Worker<QueueJob>(
    announcement.session,
    async (job, token = '') => {
      const scenario = scenarios.get(job.data.scenario);
      if (!scenario) throw new Error(`The worker's suite has no scenario ${job.data.scenario}.`);
      if (await runQueueJob(context, job.data, scenario, token)) return;
      if (!(await queueState.isOpen())) end.abort();
      // This fails when the job is another's by now, or gone with its session.
      await job.moveToWait(token).catch(() => undefined);
      throw new connection.bullmq.WaitingError();
    },
    {
      prefix: PREFIX,
      connection: { url: session.url },
      concurrency: Math.max(1, Math.floor(loaded.concurrency / spec.replicates)),
      lockDuration: leaseSeconds * 1000,
      stalledInterval: leaseSeconds * 200,
      maxStalledCount: MAX_TAKEOVERS,
    },
  );
  // BullMQ reconnects by itself, and an outage that lasts fails the loop below.
  worker.on('error', () => {});
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= worker.close(connection.redis.status !== 'ready'));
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
