import { Option } from 'commander';
import { loadProject } from '../../project/load.ts';
import { runSuite } from '../../run/execute.ts';
import { openRun } from '../../store/runs.ts';
import { answering, command } from '../command.ts';
import type { RunExtension, Runner } from '../run-extension.ts';
import { baseline } from '../run-options/baseline.ts';
import { budget, dryRun } from '../run-options/budget.ts';
import { distribution } from '../run-options/distribution.ts';
import { failed } from '../run-options/failed.ts';
import { gate } from '../run-options/gate.ts';
import { reports } from '../run-options/reports.ts';
import { users } from '../run-options/users.ts';
import { replyAbout } from '../run-reply.ts';
import { addRunningOptions, type RunningFlags, runOptionsOf } from '../running.ts';

/** The first wraps all the others. */
const EXTENSIONS: RunExtension<never>[] = [reports, gate, distribution, budget, users, baseline, failed, dryRun];

const runOnce: Runner = async (project, options) => replyAbout(await runSuite(project, options));

const run = addRunningOptions(
  command('run', 'Run the suite against the agent', 'run', 'run --scenario "oslo-*" --replicates 5', 'run --replay'),
).addOption(
  new Option('--resume [run]', 'finish an incomplete run (default: the latest)')
    .preset('latest')
    .conflicts(['scenario', 'tag', 'replicates']),
);
for (const option of EXTENSIONS.flatMap(({ options }) => options)) run.addOption(option);

export default run.action(
  answering(async (flags: RunningFlags & { resume?: string }) => {
    const project = await loadProject(flags.project);
    const resume = flags.resume === undefined ? undefined : openRun(flags.resume, project.root);
    const runner = EXTENSIONS.reduceRight((next, { wrap }) => wrap(next, flags as never), runOnce);
    return runner(project, { ...runOptionsOf(flags), resume });
  }),
);
