import { answering, type CommonFlags, command, findProjectRoot } from '../../command/command.ts';
import { paragraphs } from '../../format/terminal.ts';
import { openRun } from '../../store/runs.ts';
import { readStandards } from '../gate/index.ts';
import { realismOf, renderSimulatedUser } from '../labels/index.ts';
import { besideReal } from './conversation-stats.ts';
import { renderRealTrafficComparison } from './render.ts';

interface Flags extends CommonFlags {
  release?: string;
  real?: string;
}

export default command(
  'simulated-users',
  'Say whether people found the simulated user realistic',
  'simulated-users',
  'simulated-users RUN --real LOGS',
)
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .option('--real <run>', 'also compare its conversations with this run of real ones')
  .option('--release <file>', 'where the minimum realism is set (default: release.yaml)')
  .action(
    answering(async (name: string, flags: Flags) => {
      const run = openRun(name, findProjectRoot(flags));
      const realism = realismOf(run, (await readStandards(run.root, flags.release)).minimumRealism);
      const comparison = flags.real === undefined ? undefined : besideReal(run, openRun(flags.real, run.root));
      return {
        json: { runId: run.id, ...realism, besideReal: comparison },
        text: paragraphs(
          renderSimulatedUser(realism, run.manifest),
          comparison && renderRealTrafficComparison(comparison),
        ),
      };
    }),
  );
