import { readStandards } from '../../evidence/gate/read-release.ts';
import { realismOf } from '../../evidence/realism.ts';
import { renderSimulatedUser } from '../../report/realism.ts';
import { openRun } from '../../store/runs.ts';
import { answering, type CommonFlags, command, rootOf } from '../command.ts';

interface Flags extends CommonFlags {
  release?: string;
}

export default command('simulated-users', 'Say whether people found the simulated user realistic', 'simulated-users')
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .option('--release <file>', 'where the minimum realism is set (default: release.yaml)')
  .action(
    answering(async (name: string, flags: Flags) => {
      const run = openRun(name, rootOf(flags));
      const realism = realismOf(run, (await readStandards(run.root, flags.release)).minimumRealism);
      return { json: { runId: run.id, ...realism }, text: renderSimulatedUser(realism, run.manifest) };
    }),
  );
