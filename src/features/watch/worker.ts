import { once } from 'node:events';
import { interruption, interruptNow } from '../../command/interrupt.ts';
import { note, print } from '../../command/output.ts';
import { type RunningFlags, toRunOptions } from '../../command/run-options.ts';
import { jitiLibrary, scriptParser, yamlLibrary } from '../../config/libraries.ts';
import { paint, paragraphs, printable, section } from '../../format/terminal.ts';
import { onFileAccess } from '../../project/file-log.ts';
import { loadProject } from '../../project/load.ts';
import { withoutSecrets } from '../../redact/secrets.ts';
import { Budget } from '../../run/budget/budget.ts';
import { startRun } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import { type ResolvedRun, resolveRun } from '../../run/resolve.ts';
import { selectEntries } from '../../run/select.ts';
import type { Result } from '../../store/result.ts';
import { listRuns } from '../../store/runs.ts';
import { digest } from '../../util/digest.ts';
import { messageOf } from '../../util/errors.ts';
import { memo } from '../../util/memo.ts';
import { replyAbout } from '../summary/index.ts';
import { listInputs } from './inputs.ts';
import { type Flip, failuresFirst, hasFlipped, type Outcomes, outcomeOf, outcomesOf } from './outcomes.ts';
import type { RunRequest, WorkerMessage } from './protocol.ts';
import { renderChange, renderFlips, renderResult } from './render.ts';

const WATCHING = 'Watching for changes. Ctrl-C stops.';
const MAX_LIVE_RESULTS = 20;
/** How far back to look for a run to compare the first one with. */
const MAX_RUNS_READ = 20;

/** Waits for the watcher's request, and makes that one run. */
export async function serveOneRun(flags: RunningFlags): Promise<void> {
  // Kept before the project's code loads, which must not take this process for one of its own.
  const send = process.send?.bind(process);
  process.send = undefined;
  const tell = (message: WorkerMessage): Promise<unknown> =>
    new Promise((sent) => send?.(message, undefined, {}, sent));
  const options = toRunOptions(flags);
  process.on('disconnect', endWithWatcher);
  const requested = once(process, 'message', { signal: interruption() });
  // Loaded while there is nothing to do, so that the run starts sooner.
  for (const load of [yamlLibrary, scriptParser, jitiLibrary]) load();
  void tell({ type: 'ready' });
  const [request]: (RunRequest | undefined)[] = await requested.catch(() => []);
  if (!request) return;
  // An open channel would hide an import that waits for ever.
  process.channel?.unref();

  const written = new Set<string>();
  onFileAccess(({ kind, path }) => {
    if (kind !== 'write' || written.has(path)) return;
    written.add(path);
    void tell({ type: 'writes', path });
  });

  let hasStarted = false;
  const begin = (state: string): boolean => {
    if (!hasStarted && state === request.unlessState) return false;
    if (!hasStarted && request.changed.length > 0) note(renderChange(request.changed));
    hasStarted = true;
    return true;
  };
  try {
    const resolved = await resolveRun(await loadProject(flags.project), options);
    const { suite_digest, system, instrument } = resolved.run;
    const inputs = listInputs(resolved.project, resolved.run);
    const state = digest([suite_digest, system.digest, instrument, inputs]);
    if (!begin(state)) return;
    await tell({ type: 'started', state, inputs });
    await runAndReport(resolved, options, request, tell);
  } catch (error) {
    const state = digest(messageOf(error));
    if (interruption().aborted || !begin(state)) return;
    note(`${messageOf(error)}\n${paint('dim', WATCHING)}`);
    await tell({ type: 'failed', state });
  }
}

/** The watcher was killed, so nobody else will end what the agent has started in this process group. */
function endWithWatcher(): void {
  if (process.platform !== 'win32') process.once('exit', () => process.kill(-process.pid, 'SIGKILL'));
  interruptNow();
}

async function runAndReport(
  resolved: ResolvedRun,
  { maxCalls, maxCost, ...options }: RunOptions,
  { previous = storedOutcomes(resolved), spent }: RunRequest,
  tell: (message: WorkerMessage) => Promise<unknown>,
): Promise<void> {
  const limits = {
    maxCalls: maxCalls && Math.max(0, maxCalls - spent.calls),
    maxCost: maxCost && Math.max(0, maxCost - spent.money),
  };
  const budget = (maxCalls ?? maxCost) === undefined ? undefined : new Budget(limits);
  const scenarios = failuresFirst(
    resolved.entries.map(({ scenario }) => scenario),
    previous ?? new Map(),
  );
  const entries = selectEntries(resolved.project.suite.entries, { ...resolved.spec, scenarios });
  const showResult = previous && liveResults(resolved, previous);
  const run = await startRun(
    { ...resolved, entries },
    {
      ...options,
      budget,
      onResult(result, ...rest) {
        // A conversation that a later change cut off says nothing.
        if (!interruption().aborted) showResult?.(result);
        options.onResult?.(result, ...rest);
      },
    },
  );
  const isExhausted =
    budget?.guard.refusal !== undefined || run.results().some(({ error_code }) => error_code === 'budget');
  if (budget) await tell({ type: 'spent', spent: budget.spent, isExhausted });
  if (interruption().aborted) return;

  const now = outcomesOf(run);
  const planned = new Set(scenarios);
  const inSuite = new Set(resolved.project.suite.entries.map(({ scenario }) => scenario.id));
  const flips: Flip[] = [
    ...[...now].map(([id, after]) => ({ id, before: previous?.get(id), after })).filter(hasFlipped),
    ...[...(previous ?? [])].flatMap(([id, before]) => (inSuite.has(id) ? [] : { id, before })),
  ];
  // A scenario that this run did not get to keeps its last outcome, so that its flip is still told later.
  const outcomes = new Map([...[...(previous ?? [])].filter(([id]) => planned.has(id)), ...now]);
  const inputs = listInputs(resolved.project, run.manifest);
  await tell({ type: 'finished', inputs, outcomes });
  const { text, next = [] } = replyAbout(run);
  const report = paragraphs(text, previous && renderFlips(flips), section('Next', next, Infinity));
  await print(`${printable(withoutSecrets(report))}\n`);
  note(isExhausted ? 'The limit holds for all runs together, so watching ends here.' : paint('dim', WATCHING));
}

/** Shows the first scenario, the earlier failures and each flip as soon as they are over. */
function liveResults({ entries, spec }: ResolvedRun, previous: Outcomes): (result: Result) => void {
  const scenarios = new Map(entries.map(({ scenario }) => [scenario.id, scenario]));
  const waiting = new Map<string, Result[]>();
  let shown = 0;
  return (result) => {
    const { scenario: id } = result;
    const results = memo(waiting, id, () => []);
    const scenario = scenarios.get(id);
    if (results.push(result) < spec.replicates || !scenario) return;
    waiting.delete(id);
    const flip = { id, before: previous.get(id), after: outcomeOf(scenario, results) };
    const isNews = shown === 0 || hasFlipped(flip) || flip.after.status !== 'passed';
    if (isNews && shown++ < MAX_LIVE_RESULTS) note(renderResult(flip));
  };
}

/** Of the latest finished run of these scenarios with the same agent and user, by their names. */
function storedOutcomes({ project, run: now, entries }: ResolvedRun): Outcomes | undefined {
  let read = 0;
  for (const run of listRuns(project.root, { onUnreadable: () => {} })) {
    const { system, simulated_user, status, imported_from, planned } = run.manifest;
    const isAlike =
      !imported_from && system.name === now.system.name && simulated_user?.name === now.simulated_user?.name;
    const isWhole = status === 'complete' && (!run.manifest.selection || planned === entries.length * now.replicates);
    const outcomes = isAlike && isWhole ? outcomesOf(run) : undefined;
    if (entries.some(({ scenario }) => outcomes?.has(scenario.id))) return outcomes;
    if (++read >= MAX_RUNS_READ) break;
  }
  return undefined;
}
