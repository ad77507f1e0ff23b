import { join, relative } from 'node:path';
import { CASSETTE_MODES, type CassetteMode } from '../cassette/recording.ts';
import { choose, DEFAULT_USER, type Project } from '../project/project.ts';
import { fileNameOf } from '../store/committed.ts';
import type { RunManifest, Selection } from '../store/manifest.ts';
import { changedParts, sameAgent } from '../store/sources.ts';
import type { StoredRun } from '../store/stored-run.ts';
import { InputError } from '../util/errors.ts';
import { suggest } from '../util/suggest.ts';
import type { PlanOptions } from './options.ts';

/** Which conversations a run has. It is plain data, from which a worker resolves the same run in its own project. */
export interface RunSpec {
  /** Absent for the main version, whose name may be its folder's and so differ between machines. */
  system?: string;
  user: string;
  selection?: Selection;
  /** Only these of the selected scenarios, started in this order. */
  scenarios?: readonly string[];
  replicates: number;
  /** Reruns and forks start higher than 0, so that they meet other users. */
  firstReplicate?: number;
  cassettes: CassetteMode;
  /** Set on a run that another command makes for its own use. */
  purpose?: string;
  rerunOf?: string;
}

/** The spec that these options ask for. A resumed run's manifest supplies what they leave out. */
export function createSpec(project: Project, options: PlanOptions): RunSpec {
  const { shard, selection } = options;
  const earlier = options.resume?.manifest;
  const system = choose(project.systems, 'system', options.system ?? earlier?.system.name);
  return {
    system: system === project.systems[0] ? undefined : system.name,
    user: choose(project.users, 'simulated user', options.user ?? earlier?.simulated_user?.name).name,
    selection: earlier ? earlier.selection : shard ? { ...selection, shard } : selection,
    replicates: earlier?.replicates ?? options.replicates ?? project.settings.replicates ?? 1,
    cassettes: options.cassettes ?? earlier?.cassette_mode ?? 'auto',
  };
}

/** For callers in JavaScript, whom no compiler has checked. */
export function checkOptions({ cassettes = 'auto', replicates = 1, concurrency = 1, ...others }: PlanOptions): void {
  const { agent, adapter, middleware = [], resume } = others;
  if (resume && !resume.manifest)
    throw new InputError("resume must be a stored run, such as openRun('latest', project.root).");
  if (agent && adapter) throw new InputError('Pass either agent or adapter, not both.');
  if (adapter && typeof adapter.open !== 'function') throw new InputError('An adapter needs an open() method.');
  if (!Array.isArray(middleware) || middleware.some((create) => typeof create !== 'function')) {
    throw new InputError(
      'middleware must be a list of functions, such as [() => ({ tool: (call, next) => next(call) })].',
    );
  }
  if (!CASSETTE_MODES.includes(cassettes)) {
    throw new InputError(`There is no cassette mode "${cassettes}". ${suggest(cassettes, CASSETTE_MODES)}`);
  }
  for (const [name, value] of Object.entries({ replicates, concurrency })) {
    if (!Number.isInteger(value) || value < 1) throw new InputError(`${name} must be a whole number, 1 or more.`);
  }
}

/**
 * Refuses to run more conversations for a stored run without the agent or middleware that its caller passed in code.
 * With `mayDiffer`, they need not measure the same thing, so naming a `system` or passing `middleware: []` will do.
 */
export function checkPassedAgain(
  { id, manifest: { instrument, sources, imported_from } }: StoredRun,
  { agent, adapter, middleware, system }: PlanOptions,
  { mayDiffer = false } = {},
): void {
  if (imported_from || (mayDiffer && system !== undefined)) return;
  // Only the project file's agent has sources. 0.1.0 stored none, so its runs cannot be told apart.
  const lacksAgent = sources?.fixtures && !sources.agent && !agent && !adapter;
  const lacksMiddleware = instrument.middleware && !(mayDiffer ? middleware : middleware?.length);
  const missing = [lacksAgent && (instrument.adapter ? 'adapter' : 'agent'), lacksMiddleware && 'middleware'];
  const names = missing.filter(Boolean).join(' and ');
  if (!names) return;
  const otherwise = mayDiffer
    ? "To use the project file's agent as it is written, name it with --system NAME, or `system` in code."
    : 'Otherwise start a new run.';
  throw new InputError(
    `${id} was made with its own ${names}, passed in code. Pass the same ${names} again, from code. ${otherwise}`,
  );
}

/** Where an agent's baseline or noise floor is kept, from the current folder. Each simulated user has its own. */
export function committedFile(project: Project, folder: string, options: PlanOptions): string {
  const { system, user } = createSpec(project, options);
  const { name } = choose(project.systems, 'system', system);
  const names = user === DEFAULT_USER ? [name] : [name, user];
  return relative(process.cwd(), join(project.root, folder, fileNameOf(...names)));
}

/** What is measured, and with what. */
export type RunSetup = Pick<RunManifest, 'system' | 'suite_digest' | 'instrument' | 'sources'>;

/** The parts that differ. An agent's name is not one: by default it is the folder's, which varies between machines. */
export function setupDifferences(a: RunSetup, b: RunSetup): string[] {
  return [
    ...(sameAgent(a, b) ? [] : ['agent']),
    ...(a.suite_digest === b.suite_digest ? [] : ['scenarios']),
    ...changedParts(a, b).map((part) => part.replace('_', ' ')),
  ];
}
