import type { CommandReply } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { paragraphs, section } from '../../format/terminal.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { showCommand } from '../metrics/index.ts';
import { checksFirst, renderRunResult } from './render.ts';
import { reportOn } from './summary.ts';

/** What a command says of a run that it has just made. */
export function replyAbout(run: StoredRun): CommandReply & { run: StoredRun } {
  const report = reportOn(run);
  const isComplete = report.status === 'complete';
  const canResume = !isComplete && report.status !== 'stopped_early' && !run.manifest.imported_from;
  const [failure] = checksFirst(report.failureGroups);
  const steps = [
    failure && ['Read a failure', showCommand(run.id, failure.example)],
    failure && ['See all figures', `sparring show ${run.id}`],
    canResume && ['Finish the run', `sparring run --resume ${run.id}`],
  ];
  return {
    run,
    json: report,
    text: paragraphs(renderRunResult(report), section('Next', steps.filter(Array.isArray))),
    exitCode: isComplete ? EXIT.done : EXIT.insufficient,
  };
}
