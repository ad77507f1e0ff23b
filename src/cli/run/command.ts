import { Option } from 'commander';
import { answering, command, groupOptions } from '../../command/command.ts';
import type { RunExtension, Runner } from '../../command/run-extension.ts';
import { addRunningOptions, type RunningFlags, runOptionsOf } from '../../command/run-options.ts';
import { reports } from '../../features/ci-report/options.ts';
import { budget, dryRun } from '../../features/cost/options.ts';
import { replyAbout } from '../../features/summary/reply.ts';
import { loadProject } from '../../project/load.ts';
import { runSuite } from '../../run/execute.ts';
import { openRun } from '../../store/runs.ts';
import { baseline } from './baseline.ts';
import { distribution } from './distribution.ts';
import { failed } from './failed.ts';
import { gate } from './gate.ts';
import { users } from './users.ts';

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
groupOptions(run, {
  'Every day:': ['scenario', 'tag', 'system', 'replicates', 'failed', 'resume'],
  'Pull requests and releases:': ['save-baseline', 'against', 'stop-early', 'gate', 'release', 'baseline'],
  'Reports:': ['json', 'junit', 'markdown'],
  'Simulated users and recordings:': ['user', 'all-users', 'replay', 'record', 'no-record'],
  'Cost:': ['dry-run', 'max-calls', 'max-cost'],
  'Speed and many machines:': ['concurrency', 'shard', 'queue'],
});
// The descriptions state their own defaults.
run.configureHelp({ optionDescription: ({ description }) => description });

export default run.action(
  answering(async (flags: RunningFlags & { resume?: string }) => {
    const project = await loadProject(flags.project);
    const resume = flags.resume === undefined ? undefined : openRun(flags.resume, project.root);
    const runner = EXTENSIONS.reduceRight((next, { wrap }) => wrap(next, flags as never), runOnce);
    return runner(project, { ...runOptionsOf(flags), resume });
  }),
);
