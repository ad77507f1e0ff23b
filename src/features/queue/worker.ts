import { hostname } from 'node:os';
import type { Project } from '../../project/project.ts';
import { agentIdentity } from '../../project/sources.ts';
import { withoutSecrets } from '../../redact/secrets.ts';
import { type LoadedRun, withAgent } from '../../run/load-agent.ts';
import type { PlanOptions } from '../../run/options.ts';
import { type ResolvedRun, resolveRun } from '../../run/resolve.ts';
import { setupDifferences } from '../../run/spec.ts';
import { sleep } from '../../util/async.ts';
import { InputError } from '../../util/errors.ts';
import { connect, reasonOf } from './connection.ts';
import { PROTOCOL, type RunAnnouncement, settingsDigest } from './protocol.ts';
import { openAnnouncements, QueueState, removeSession } from './state.ts';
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

/** Runs conversations for the runs at `url` that have this project's suite, instrument and agent, one run at a time. */
export async function serveQueue(project: Project, url: string, options: WorkerOptions = {}): Promise<Served> {
  const { idleSeconds = Infinity, leaseSeconds = DEFAULT_LEASE_SECONDS, signal, onNotice, onWarning } = options;
  const resolve = createResolver(project, options);
  const connection = await connect(url);
  const worker = `${hostname()}:${process.pid}`;
  const served: Served = { runs: [], conversations: 0, refused: [] };
  const refusedSessions = new Set<string>();

  /** False if the run was refused. */
  async function join(announcement: RunAnnouncement): Promise<boolean> {
    const { run, session } = announcement;
    const queueState = new QueueState(connection.redis, announcement);
    let hasLoaded = false;
    try {
      await withAgent(await resolve(announcement), (loaded) => {
        hasLoaded = true;
        return serve(loaded, announcement, queueState);
      });
    } catch (error) {
      if (hasLoaded) throw error;
      const reason = withoutSecrets(reasonOf(error));
      refusedSessions.add(session);
      served.refused.push({ run, reason });
      onNotice?.(`Not serving ${run}. ${reason}`);
      await queueState.post({ type: 'refused', worker, reason });
    }
    return hasLoaded;
  }

  async function serve(loaded: LoadedRun, announcement: RunAnnouncement, queueState: QueueState): Promise<void> {
    onNotice?.(`Serving ${announcement.run}…`);
    if (!served.runs.includes(announcement.run)) served.runs.push(announcement.run);
    await queueState.post({ type: 'joined', worker });
    const onConversation = (): void => void served.conversations++;
    await runWorkerSession({ connection, url, announcement, queueState, loaded, leaseSeconds, signal, onConversation });
    if (connection.redis.status !== 'ready') return;
    if (await queueState.isOpen()) await queueState.stopListening();
    else await removeSession(connection.redis, announcement.session);
  }

  onNotice?.(`Waiting for runs at ${connection.address}…`);
  for (let idleSince = performance.now(); !signal?.aborted && performance.now() - idleSince < idleSeconds * 1000; ) {
    try {
      const announcements = connection.redis.status === 'ready' ? await openAnnouncements(connection.redis) : [];
      const announcement = announcements.find(({ session }) => !refusedSessions.has(session));
      if (announcement && (await join(announcement))) idleSince = performance.now();
    } catch (error) {
      onWarning?.(`The queue at ${connection.address} failed: ${reasonOf(error)}`);
    }
    await sleep(POLL_MS, signal).catch(() => undefined);
  }
  connection.redis.disconnect();
  return served;
}

/** Resolves an announced run as its coordinator did, and throws if the two would not measure the same thing. */
function createResolver(
  project: Project,
  options: WorkerOptions,
): (announcement: RunAnnouncement) => Promise<ResolvedRun> {
  const { agent, onWarning, concurrency = project.settings.concurrency ?? DEFAULT_CONCURRENCY } = options;
  // A module is imported once, so files that change later are not the agent that this process would run.
  const atStart = new Map(
    agent ? [] : project.systems.map((system) => [system.name, agentIdentity(system, project.root).digest]),
  );
  return async ({ protocol, setup, settings, spec, concurrency: limit = Infinity }) => {
    if (protocol !== PROTOCOL) throw new InputError('It has another release of Sparring.');
    const resolved = await resolveRun(project, { agent, onWarning, concurrency: Math.min(concurrency, limit) }, spec);
    const { name, digest } = resolved.run.system;
    const differing = [
      ...setupDifferences(resolved.run, setup),
      ...(settingsDigest(resolved) === settings
        ? []
        : ['settings (cassettes, allow_live_writes, patch_date or timeout)']),
    ];
    if (differing.length === 0 && (atStart.get(name) ?? digest) === digest) return resolved;
    const what =
      differing.length > 0
        ? `Its project differs from the run's in: ${differing.join(', ')}.`
        : 'Its agent has changed since it started.';
    throw new InputError(`${what} Start the worker again from the same commit.`);
  };
}
