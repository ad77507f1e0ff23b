import { EXIT } from '../../command/exit.ts';
import type { RunReply } from '../../command/run-extension.ts';
import { paint, paragraphs } from '../../format/terminal.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { renderRunReport } from './render.ts';
import { reportOn } from './run-report.ts';

/** What a command says of a run that it has just made. */
export function replyAbout(run: StoredRun): RunReply {
  const report = reportOn(run);
  const isWhole = report.status === 'complete';
  const canResume = !isWhole && report.status !== 'stopped_early' && !run.manifest.imported_from;
  return {
    run,
    json: report,
    text: paragraphs(renderRunReport(report), canResume && paint('dim', `Go on with: sparring run --resume ${run.id}`)),
    exitCode: isWhole ? EXIT.done : EXIT.insufficient,
  };
}
