import { answering, type CommonFlags, command, findProjectRoot } from '../../command/command.ts';
import { warn } from '../../command/output.ts';
import { paint, table } from '../../format/terminal.ts';
import { listRuns } from '../../store/runs.ts';
import { listingText, toListing } from './list.ts';

export default command('list', 'List stored runs, newest first', 'runs list')
  .option('--all', 'also those that commands such as noise and audit made')
  .action(
    answering((flags: CommonFlags & { all?: boolean }) => {
      const stored = listRuns(findProjectRoot(flags), { all: flags.all, onUnreadable: ({ message }) => warn(message) });
      const runs = Array.from(stored, toListing);
      const rows = runs.map((run) => [
        run.runId,
        run.system,
        run.simulatedUser ?? 'people',
        listingText(run),
        [run.status.replace('_', ' '), run.kind].filter(Boolean).join(', '),
      ]);
      const heading = ['Run', 'System', 'Users', 'Result', 'Status'].map((title) => paint('bold', title));
      return { json: { runs }, text: runs.length > 0 ? table([heading, ...rows]) : 'There are no runs yet.' };
    }),
  );
