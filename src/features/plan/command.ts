import { InvalidArgumentError } from 'commander';
import { answering, type CommonFlags, command, findProjectRoot, wholeNumber } from '../../command/command.ts';
import { projectFileIn } from '../../config/project-file.ts';
import { openRun } from '../../store/runs.ts';
import { comparableRuns, openBase } from '../compare/index.ts';
import { countTasks } from '../metrics/index.ts';
import { planSuite, type SuitePlanOptions } from './plan.ts';
import { renderSuitePlan } from './render.ts';

type Flags = CommonFlags & Omit<SuitePlanOptions, 'base' | 'run'>;

/** "87%", "87" and "0.87" are the same. */
function share(text: string): number {
  const [, digits, sign] = /^\s*(\d*[.,]?\d+)\s*(%?)\s*$/.exec(text) ?? [];
  const value = Number(digits?.replace(',', '.'));
  if (!(value <= 100)) throw new InvalidArgumentError('Give a percentage such as 10%, or a share such as 0.1.');
  if (value === 1 && !sign) throw new InvalidArgumentError('This could be 1% or 100%. Write one of those.');
  return sign || value > 1 ? value / 100 : value;
}

/** The suite as it is now, which may have grown since the last run. A scenario and its variants count as one. */
async function projectSize(flags: Flags): Promise<number | undefined> {
  if (!projectFileIn(findProjectRoot(flags))) return undefined;
  const { loadProject } = await import('../../project/load.ts');
  return countTasks((await loadProject(flags.project)).suite.entries);
}

export default command(
  'plan',
  'Say how many scenarios it takes to detect a change',
  'plan',
  'plan --effect 5%',
  'plan --rate 87% --effect 9%',
)
  .argument('[base]', 'a run or a baseline file (default: the run before the latest)')
  .argument('[candidate]', 'a run (default: the latest)')
  .option('--effect <points>', 'the change to detect (default: 10%)', share)
  .option('--power <share>', 'how often to detect it (default: 80%)', share)
  .option('--rate <share>', "the pass rate before the change (default: the candidate's)", share)
  .option('--discordance <share>', 'scenarios that flip either way (default: as between the two runs)', share)
  .option('--scenarios <n>', "the size of suite to assess (default: the project's)", wholeNumber())
  .action(
    answering(async (baseName: string | undefined, candidateName: string | undefined, flags: Flags) => {
      const root = findProjectRoot(flags);
      const [latest, previous] = baseName ? [] : comparableRuns(root);
      const [base, run] = baseName ? [openBase(baseName, root), openRun(candidateName, root)] : [previous, latest];
      const scenarios = flags.scenarios ?? (baseName ? undefined : await projectSize(flags));
      const plan = planSuite({ ...flags, base, run, scenarios });
      return { json: plan, text: renderSuitePlan(plan) };
    }),
  );
