import { answering, type CommandReply, command, findProjectRoot } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { addRunningOptions, type RunningFlags, toRunOptions } from '../../command/run-options.ts';
import { openRun } from '../../store/runs.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { addReportOptions, checkReportFiles, type ReportFlags, writeReports } from '../ci-report/index.ts';
import { lastTwoRuns, openBase } from './choose.ts';
import { compareRuns, isWhole } from './compare.ts';
import { stepsAfter } from './next-steps.ts';
import { renderComparison } from './render.ts';
import type { Comparable } from './side.ts';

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

function compareStored([baseName, candidateName]: string[], flags: Flags): Promise<CommandReply> {
  const stray = Object.keys(flags).find((flag) => !READING_FLAGS.includes(flag));
  if (stray) throw new InputError(`--${stray.replace('maxC', 'max-c')} says how to run, so it needs --systems.`);
  const root = findProjectRoot(flags);
  if (baseName === undefined) return replyTo(...lastTwoRuns(root), flags);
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
  const { base, candidate } = await runSystems(await loadProject(flags.project), names, toRunOptions(flags));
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
)
  .argument('[base]', 'a run or a baseline file (default: the run before the latest)')
  .argument('[candidate]', 'a run (default: the latest)')
  .option('--systems', 'run two declared systems and compare them (default: the main one, then its first version)');

addRunningOptions(addReportOptions(compare))
  .options.find(({ long }) => long === '--system')
  ?.hideHelp();

export default compare.action(
  answering((base: string | undefined, candidate: string | undefined, flags: Flags) => {
    if (flags.system !== undefined) throw new InputError('Name the systems with: sparring compare --systems A B');
    const names = [base, candidate].filter((name) => name !== undefined);
    return (flags.systems ? compareSystems : compareStored)(names, flags);
  }),
);
