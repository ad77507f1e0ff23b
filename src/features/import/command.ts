import { answering, type CommonFlags, command, findProjectRoot } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { interruption } from '../../command/interrupt.ts';
import { setStatusLine } from '../../command/output.ts';
import { paragraphs, section } from '../../format/terminal.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { counted } from '../../util/text.ts';
import { type RunReport, renderRunReport, reportOn } from '../summary/index.ts';
import type { ImportedRun } from './import-run.ts';
import { importRun } from './import-run.ts';
import { describeSkipped } from './skipped.ts';

class RunWithoutResults extends StoredRun {
  override results(): [] {
    return [];
  }
}

/** Results without verdicts add only their endings, and reading them back would take more memory than the import. */
function reportOnImport({ run, endings }: ImportedRun): RunReport {
  if (run.manifest.simulated_user || run.manifest.replicates > 1) return reportOn(run);
  return { ...reportOn(new RunWithoutResults(run.folder)), scenarios: run.manifest.planned, endings };
}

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
      const signal = interruption();
      const imported = await importRun(paths, {
        root: findProjectRoot(flags),
        name: flags.name,
        signal,
        onProgress: showProgress,
      })
        .catch((error: unknown) => {
          throw signal.aborted ? new InputError('Interrupted. Nothing was imported.') : error;
        })
        .finally(() => setStatusLine(''));
      const { skipped } = imported;
      const report = reportOnImport(imported);
      const rows = skipped.map((group) => [describeSkipped(group)]);
      return {
        json: { ...report, skipped },
        text: paragraphs(renderRunReport(report), section('Skipped', rows)),
        exitCode: report.status === 'complete' ? EXIT.done : EXIT.insufficient,
      };
    }),
  );
