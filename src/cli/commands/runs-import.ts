import { counted } from '../../base/text.ts';
import { paragraphs, section } from '../../report/terminal.ts';
import { answering, type CommonFlags, command, rootOf } from '../command.ts';
import { interruption } from '../interrupt.ts';
import { setStatusLine } from '../output.ts';
import { replyAbout } from '../run-reply.ts';

function showProgress(conversations: number): void {
  if (process.stderr.isTTY) setStatusLine(`${counted(conversations, 'conversation')} imported…`);
}

export default command(
  'import',
  "Make a run of logged conversations or of a benchmark's results",
  'runs import logs/',
  'runs import results.json --name gpt-4.1',
)
  .argument('<paths...>', 'files, folders or globs; the format is told from the content')
  .option('--name <name>', 'what reports call the agent (default: its model, or the first path)')
  .action(
    answering(async (paths: string[], flags: CommonFlags & { name?: string }) => {
      const [{ importRun }, { describeSkipped }] = await Promise.all([
        import('../../logs/import-run.ts'),
        import('../../logs/skipped.ts'),
      ]);
      const options = { root: rootOf(flags), name: flags.name, signal: interruption(), onProgress: showProgress };
      const { run, skipped } = await importRun(paths, options);
      setStatusLine('');
      const { json, text, exitCode } = replyAbout(run);
      const rows = skipped.map((group) => [describeSkipped(group)]);
      return { json: { ...json, skipped }, text: paragraphs(text, section('Skipped', rows)), exitCode };
    }),
  );
