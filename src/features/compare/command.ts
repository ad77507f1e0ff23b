import { answering, type CommandReply, command, findProjectRoot, type NextStep } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { addRunningOptions, type RunningFlags, toRunOptions } from '../../command/run-options.ts';
import { openRun } from '../../store/runs.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { shellWord } from '../../util/text.ts';
import { addReportOptions, checkReportFiles, type ReportFlags, writeReports } from '../ci-report/index.ts';
import { lastTwoRuns, openBase } from './choose.ts';
import { compareRuns, isWhole } from './compare.ts';
import { stepsAfter } from './next-steps.ts';
import { renderComparison } from './render.ts';
import { renderVersions } from './render-versions.ts';
import type { Comparable } from './side.ts';
import { compareVersions } from './versions.ts';

interface Flags extends RunningFlags, ReportFlags {
  systems?: boolean;
}

/** The other options say how to run. */
const READING_FLAGS = ['json', 'project', 'junit', 'markdown'];

async function replyTo(base: Comparable, candidate: StoredRun, flags: Flags): Promise<CommandReply> {
  const comparison = compareRuns(base, candidate);
  await writeReports(flags, { comparison });
  const exitCode = isWhole(comparison) ? EXIT.done : EXIT.insufficient;
  return { json: comparison, text: renderComparison(comparison), next: stepsAfter(comparison, candidate), exitCode };
}

/** `notRun` are the systems that were named, but came after a run that could not finish. */
async function replyToVersions(
  first: Comparable,
  runs: StoredRun[],
  flags: Flags,
  notRun: string[] = [],
): Promise<CommandReply> {
  const compared = compareVersions([first, ...runs]);
  const versions = { ...compared, notRun, whole: compared.whole && notRun.length === 0 };
  await writeReports(flags, { versions });
  const base = first instanceof StoredRun ? first.id : first.file;
  const next = runs.map(
    ({ id }, index): NextStep => [
      `See what flipped in ${versions.versions[index + 1]?.name}`,
      `sparring compare ${shellWord(base)} ${id}`,
    ],
  );
  return {
    json: versions,
    text: renderVersions(versions),
    next,
    exitCode: versions.whole ? EXIT.done : EXIT.insufficient,
  };
}

function compareStored([baseName, ...others]: string[], flags: Flags): Promise<CommandReply> {
  const [candidateName] = others;
  const stray = Object.keys(flags).find((flag) => !READING_FLAGS.includes(flag));
  if (stray) throw new InputError(`--${stray.replace('maxC', 'max-c')} says how to run, so it needs --systems.`);
  const root = findProjectRoot(flags);
  if (baseName === undefined) return replyTo(...lastTwoRuns(root), flags);
  if (others.length > 1)
    return replyToVersions(
      openBase(baseName, root),
      others.map((name) => openRun(name, root)),
      flags,
    );
  const [base, candidate] = [openBase(baseName, root), openRun(candidateName, root)];
  if (candidateName === undefined && base instanceof StoredRun && base.id === candidate.id) {
    throw new InputError(`${base.id} is the latest run. Name the base first, then the candidate.`);
  }
  return replyTo(base, candidate, flags);
}

async function compareSystems(names: string[], flags: Flags): Promise<CommandReply> {
  const { loadProject } = await import('../../project/load.ts');
  const { runSystems } = await import('./run-systems.ts');
  checkReportFiles(flags);
  const { base, candidate, runs } = await runSystems(await loadProject(flags.project), names, toRunOptions(flags));
  if (candidate && names.length > 2) return replyToVersions(base, runs.slice(1), flags, names.slice(runs.length));
  if (candidate) return replyTo(base, candidate, flags);
  await writeReports(flags, { run: base });
  return (await import('../summary/index.ts')).replyAbout(base);
}

const compare = command(
  'compare',
  'Say whether a change made the agent better or worse',
  'compare',
  'compare baselines/main.json latest',
  'compare --systems window summary',
  'compare --systems small medium large',
)
  .argument('[base]', 'a run or a baseline file (default: the run before the latest)')
  .argument('[candidates...]', 'a run (default: the latest), or several for one table')
  .option('--systems', 'run the named systems and compare them (default: the main one, then its first version)');

addRunningOptions(addReportOptions(compare))
  .options.find(({ long }) => long === '--system')
  ?.hideHelp();

export default compare.action(
  answering((base: string | undefined, candidates: string[], flags: Flags) => {
    if (flags.system !== undefined) throw new InputError('Name the systems with: sparring compare --systems A B');
    const names = [base, ...candidates].filter((name) => name !== undefined);
    return (flags.systems ? compareSystems : compareStored)(names, flags);
  }),
);
