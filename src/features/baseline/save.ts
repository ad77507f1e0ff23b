import { existsSync, statSync } from 'node:fs';
import type { Project } from '../../project/project.ts';
import { withinLimits } from '../../run/budget/budget.ts';
import { keepAdapterOpen } from '../../run/close-adapter.ts';
import type { RunOptions } from '../../run/options.ts';
import { select } from '../../run/select.ts';
import { committedFile } from '../../run/spec.ts';
import type { Tally } from '../../stats/rate.ts';
import {
  type Baseline,
  type BaselineOutcome,
  checkReplaceable,
  readBaseline,
  writeBaseline,
} from '../../store/baseline.ts';
import { measurementsOf } from '../../store/measurements.ts';
import type { Result } from '../../store/result.ts';
import { committedSources } from '../../store/sources.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { compareText, counted } from '../../util/text.ts';
import { hasCrashed, listRequirements, readSide, resolveIdentity, whyUnusable } from '../compare/index.ts';
import { type Release, readRelease } from '../gate/index.ts';
import { readBreaches, rerunsMadeFor, tallyByScenario } from '../metrics/index.ts';
import { confirmPasses } from './confirm.ts';
import { decideByReruns } from './reruns.ts';

export interface SaveOptions extends RunOptions {
  /** The default is baselines/SYSTEM.json. */
  file?: string;
  /** The release rules to store: a file, or what one would hold. The default is the project's release.yaml. */
  release?: string | Release;
}

export function baselineFile(project: Project, options: SaveOptions): string {
  return options.file ?? committedFile(project, 'baselines', options);
}

/** Throws unless a run with these options may be saved to their file. It needs no run, so it costs no model call. */
export async function checkSavable(project: Project, options: SaveOptions): Promise<void> {
  const file = baselineFile(project, options);
  checkReplaceable(file);
  await readRelease(project.root, options.release);
  const selection = options.resume ? options.resume.manifest.selection : options.selection;
  if (options.shard || selection?.shard) throw new InputError('A shard is no baseline. Merge the shards first.');
  const { entries } = project.suite;
  const chosen = new Set(select(entries, selection).map(({ scenario }) => scenario.id));
  if (chosen.size === entries.length) return;
  if (options.file === undefined) {
    throw new InputError(
      "A part of the suite must not replace the whole suite's baseline. Add a file: --save-baseline FILE",
    );
  }
  const others =
    existsSync(file) && statSync(file).size > 0 ? readBaseline(file).scenarios.filter(({ id }) => !chosen.has(id)) : [];
  if (others.length === 0) return;
  const message = `This baseline holds ${counted(others.length, 'scenario')} that the filter leaves out, such as ${others[0]?.id}. Run the whole suite, or name another file.`;
  throw new InputError({ file, message });
}

/**
 * Saves a run of the agent as it is now. Scenarios that passed are first rerun to see whether they are
 * steady, unless `replicates` says how often to run them. Undefined, with no file touched, if anything is
 * incomplete or the run is unfit to be a baseline.
 */
export async function saveBaseline(
  project: Project,
  run: StoredRun,
  options: SaveOptions = {},
): Promise<Baseline | undefined> {
  await using _adapter = keepAdapterOpen(project, options);
  const file = baselineFile(project, { ...options, resume: run });
  await checkSavable(project, { ...options, resume: run });
  const { status, suite_digest, replicates, system, instrument, sources, reported_models, scenarios } = readSide(run);
  if (status !== 'complete' || whyNotSaved(run, file)) return undefined;
  const reruns =
    options.replicates === undefined
      ? await decideByReruns(project, run, withinLimits(options), (rerun) =>
          confirmPasses(tallyByScenario(run.results()), rerun),
        )
      : new Map<string, Tally>();
  if (!reruns || whyNotSaved(run, file)) return undefined;
  const breaches = new Map<string, string[]>();
  for (const { scenario, check } of readBreaches(run))
    breaches.set(scenario, [...(breaches.get(scenario) ?? []), check]);
  const baseline: Baseline = {
    file,
    measurements: measurementsOf(run),
    suite_digest,
    replicates,
    system: { name: system.name, digest: system.digest },
    instrument,
    sources: committedSources(sources),
    reported_models,
    release: await readRelease(project.root, options.release),
    scenarios: [...scenarios]
      .sort(([a], [b]) => compareText(a, b))
      .map(([id, scenario]) => ({
        id,
        digest: scenario.digest,
        identity: resolveIdentity(scenario),
        tags: scenario.tags.length > 0 ? [...scenario.tags] : undefined,
        requires: scenario.scenario && listRequirements(scenario.scenario),
        variant_of: scenario.variantOf,
        own_clock: scenario.ownClock || undefined,
        outcomes: groupOutcomes(scenario.results),
        reruns: reruns.get(id),
        breaches: breaches.get(id)?.sort(),
      })),
  };
  writeBaseline(baseline);
  return baseline;
}

function groupOutcomes(results: readonly Result[]): BaselineOutcome[] {
  const alike = new Map<string, BaselineOutcome>();
  for (const outcome of results.map(toOutcome)) {
    const key = JSON.stringify(outcome);
    alike.set(key, { ...outcome, count: (alike.get(key)?.count ?? 0) + 1 });
  }
  return [...alike].sort(([a], [b]) => compareText(b, a)).map(([, outcome]) => outcome);
}

function toOutcome({ ending, verdict }: Result): BaselineOutcome {
  const passed = verdict?.passed === true;
  const goal = verdict?.goal.outcome;
  const checks: BaselineOutcome['checks'] = {};
  for (const { id, outcome } of verdict?.checks ?? []) checks[outcome] = [...(checks[outcome] ?? []), id];
  return {
    count: 1,
    passed,
    ending,
    goal: goal === (passed ? 'pass' : 'fail') ? undefined : goal,
    checks: verdict?.checks.length ? checks : undefined,
  };
}

/** Why a complete run would make a baseline that could show few regressions. */
export function whyNotSaved(run: StoredRun, file: string): string | undefined {
  const unusable = whyUnusable(run.results());
  if (unusable) return unusable;
  const reruns = rerunsMadeFor(run).flatMap((rerun) => rerun.results());
  if (reruns.filter(hasCrashed).length * 2 > reruns.length) return 'the agent crashed in most reruns';
  const passing = readPassingIds(file);
  const crashed = [...readSide(run).scenarios].filter(
    ([id, { results }]) => passing.has(id) && results.every(hasCrashed),
  );
  if (crashed.length === 0) return undefined;
  return `the agent crashed in ${counted(crashed.length, 'scenario')} that passed in ${file}, such as ${crashed[0]?.[0]} (to accept that, delete the file)`;
}

/** Empty if the baseline is missing or damaged. */
function readPassingIds(file: string): Set<string> {
  try {
    const { scenarios } = readBaseline(file);
    return new Set(scenarios.filter(({ outcomes }) => outcomes.some(({ passed }) => passed)).map(({ id }) => id));
  } catch (error) {
    if (error instanceof InputError) return new Set();
    throw error;
  }
}
