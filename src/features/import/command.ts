import { answering, type CommonFlags, command, findProjectRoot, repeatable } from '../../command/command.ts';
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

function parsePairs(flag: string, pairs: readonly string[] = []): Record<string, string> {
  const entries = pairs.map((pair) => {
    const [, name, value] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw new InputError(`${flag} takes two names with = between them, and got "${pair}".`);
    return [name.trim(), value?.trim()];
  });
  return Object.fromEntries(entries);
}

export default command(
  'import',
  "Make a run of logged conversations or of a benchmark's results",
  'runs import logs/',
  'runs import results.json --name gpt-4.1',
  'runs import tickets.csv --column role=direction --role in=user --role out=agent',
)
  .argument('<paths...>', 'files, folders or globs; the format is told from the content')
  .option('--name <name>', 'what reports call the agent (default: its model, or the first path)')
  .addOption(
    repeatable('--column <field=name>', "a plain log's name for a field, such as content=body; may be repeated"),
  )
  .addOption(repeatable('--role <sender=role>', 'who a sender is: user, agent, system, tool or skip; may be repeated'))
  .action(
    answering(async (paths: string[], flags: CommonFlags & { name?: string; column?: string[]; role?: string[] }) => {
      const signal = interruption();
      const imported = await importRun(paths, {
        root: findProjectRoot(flags),
        name: flags.name,
        columns: parsePairs('--column', flags.column),
        roles: parsePairs('--role', flags.role),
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
