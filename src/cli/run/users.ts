import { Option } from 'commander';
import { EXIT } from '../../command/exit.ts';
import type { RunExtension } from '../../command/run-extension.ts';

/** These are about one run, and this option makes several. */
const OF_ONE_RUN = [
  'user',
  'resume',
  'gate',
  'against',
  'failed',
  'saveBaseline',
  'dryRun',
  'junit',
  'markdown',
  'shard',
];

export const users: RunExtension<{ allUsers?: boolean }> = {
  options: [new Option('--all-users', 'run with each simulated user, and report the gap').conflicts(OF_ONE_RUN)],
  wrap: (next, { allUsers }) =>
    allUsers
      ? async (project, options) => {
          const [{ runAllUsers }, { renderUsers }] = await Promise.all([
            import('../../features/simulated-users/all-users.ts'),
            import('../../features/simulated-users/render.ts'),
          ]);
          const report = await runAllUsers(project, options, async (...given) => (await next(...given)).run);
          const isWhole = report.notRun.length === 0 && report.users.every(({ status }) => status === 'complete');
          return { json: report, text: renderUsers(report), exitCode: isWhole ? EXIT.done : EXIT.insufficient };
        }
      : next,
};
