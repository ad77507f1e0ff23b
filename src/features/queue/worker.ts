import { hostname } from 'node:os';
import type { Project } from '../../project/project.ts';
import { agentIdentity } from '../../project/sources.ts';
import { withoutSecrets } from '../../redact/secrets.ts';
import type { PlanOptions } from '../../run/options.ts';
import { planRun, type RunPlan } from '../../run/plan.ts';
import { setupDifferences } from '../../run/setup.ts';
import { sleep } from '../../util/async.ts';
import { InputError } from '../../util/errors.ts';
import { inProject } from '../../util/project-scope.ts';
import { connect, reasonOf } from './connection.ts';
import { PROTOCOL, type RunAnnouncement, settingsDigest } from './protocol.ts';
import { openAnnouncements, QueueState, removeAbandonedRuns } from './state.ts';
import { POLL_MS, runWorkerSession } from './worker-session.ts';

/** Low, because a queue is for heavy agents, and one worker should not take a whole small suite. */
const DEFAULT_CONCURRENCY = 8;
const DEFAULT_LEASE_SECONDS = 30;

export interface WorkerOptions extends Pick<PlanOptions, 'agent' | 'concurrency' | 'onWarning'> {
  /** Return after this long without a run to serve. By default only the signal ends it. */
  idleSeconds?: number;
  /** How long the worker may be silent before its scenarios go to others. */
  leaseSeconds?: number;
  signal?: AbortSignal;
  onNotice?(message: string): void;
}

export interface Served {
  runs: string[];
  conversations: number;
  refused: { run: string; reason: string }[];
}

/** Holds conversations for the runs at `url` that have this project's suite, instrument and agent, one run at a time. */
export async function serveQueue(project: Project, url: string, options: WorkerOptions = {}): Promise<Served> {
  const { idleSeconds = Infinity, leaseSeconds = DEFAULT_LEASE_SECONDS, signal, onNotice, onWarning } = options;
  const planFor = planner(project, options);
  const link = await connect(url);
  const worker = `${hostname()}:${process.pid}`;
  const served: Served = { runs: [], conversations: 0, refused: [] };
  const refusedSessions = new Set<string>();

  async function answer(call: RunAnnouncement): Promise<boolean> {
    const queueState = new QueueState(link.redis, call);
    const plan = await planFor(call).catch((error: unknown) => withoutSecrets(reasonOf(error)));
    if (typeof plan === 'string') {
      refusedSessions.add(call.session);
      served.refused.push({ run: call.run, reason: plan });
      onNotice?.(`Not serving ${call.run}. ${plan}`);
      await queueState.post({ type: 'refused', worker, reason: plan });
      return false;
    }
    onNotice?.(`Serving ${call.run}…`);
    if (!served.runs.includes(call.run)) served.runs.push(call.run);
    try {
      await queueState.post({ type: 'joined', worker });
      const onConversation = (): void => void served.conversations++;
      await inProject(project.root, () =>
        runWorkerSession({ link, url, call, queueState, plan, leaseSeconds, signal, onConversation }),
      );
    } finally {
      await plan.adapter.close?.();
    }
    if (link.redis.status !== 'ready') return true;
    if (await queueState.isOpen()) await queueState.stopListening();
    else await removeAbandonedRuns(link.redis, call.session);
    return true;
  }

  onNotice?.(`Waiting for runs at ${link.address}…`);
  for (let idleSince = performance.now(); !signal?.aborted && performance.now() - idleSince < idleSeconds * 1000; ) {
    try {
      const calls = link.redis.status === 'ready' ? await openAnnouncements(link.redis) : [];
      const call = calls.find(({ session }) => !refusedSessions.has(session));
      if (call && (await answer(call))) idleSince = performance.now();
    } catch (error) {
      onWarning?.(`The queue at ${link.address} failed: ${reasonOf(error)}`);
    }
    await sleep(POLL_MS, signal).catch(() => undefined);
  }
  link.redis.disconnect();
  return served;
}

/** Plans a call as its coordinator did, and throws if the two would not measure the same thing. */
function planner(project: Project, options: WorkerOptions): (call: RunAnnouncement) => Promise<RunPlan> {
  const { agent, onWarning, concurrency = project.settings.concurrency ?? DEFAULT_CONCURRENCY } = options;
  // A module is imported once, so files that change later are not the agent that this process would run.
  const atStart = new Map(
    agent ? [] : project.systems.map((system) => [system.name, agentIdentity(system, project.root).digest]),
  );
  return async ({ protocol, setup, settings, system, user, mode, concurrency: limit = Infinity }) => {
    if (protocol !== PROTOCOL) throw new InputError('It has another release of Sparring.');
    const choices = { system, user, cassettes: mode, concurrency: Math.min(concurrency, limit) };
    const plan = await planRun(project, { ...choices, agent, onWarning });
    const { name, digest } = plan.run.system;
    const differing = [
      ...setupDifferences(plan.run, setup),
      ...(settingsDigest(plan) === settings ? [] : ['settings (cassettes, allow_live_writes, patch_date or timeout)']),
    ];
    if (differing.length === 0 && (atStart.get(name) ?? digest) === digest) return plan;
    await plan.adapter.close?.();
    const what =
      differing.length > 0
        ? `Its project differs from the run's in: ${differing.join(', ')}.`
        : 'Its agent has changed since it started.';
    throw new InputError(`${what} Start the worker again from the same commit.`);
  };
}
