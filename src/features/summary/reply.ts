import type { CommandReply, NextStep } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { isUnscoredEnding } from '../../record/ending.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import type { ErrorCode } from '../../util/fault.ts';
import { showCommand } from '../metrics/index.ts';
import { renderRunResult } from './render.ts';
import { reportOn } from './report.ts';
import { checksFirst } from './sentences.ts';

/** The causes that may be gone when the same setup is run again. */
const TRANSIENT_CAUSES: readonly (ErrorCode | undefined)[] = [
  'timeout',
  'outage',
  'quota',
  'model_failed',
  'unusable_reply',
  'no_recording',
  'hook_failed',
  'budget',
  'stopped',
  'restarted',
];

/** What a command says of a run that it has just made. */
export function replyAbout(run: StoredRun): CommandReply & { run: StoredRun } {
  const report = reportOn(run);
  const [failure] = checksFirst(report.failureGroups);
  const next: NextStep[] = failure
    ? [
        ['Read a failure', showCommand(run.id, failure.example)],
        ['See all figures', `sparring show ${run.id}`],
      ]
    : [];
  return {
    run,
    json: report,
    text: renderRunResult(report),
    next: [...next, ...stepsToFinish(run)],
    exitCode: report.status === 'complete' ? EXIT.done : EXIT.insufficient,
  };
}

/** A resume keeps the setup, so it is no help where a setting, a judge or the agent has to change. */
export function mayResumeHelp(run: StoredRun): boolean {
  const { imported_from, judge, planned, stopped_because } = run.manifest;
  const results = run.results();
  if (imported_from) return false;
  if (stopped_because !== undefined || results.length < planned) return true;
  const unscored = results.filter((result) => passedOf(result) === null);
  // A model is asked again about what it left undecided. Code would only say the same.
  const asksAgain = ({ ending, verdict }: Result): boolean =>
    !isUnscoredEnding(ending) && (judge !== undefined || verdict?.goal.basis === 'model');
  if (unscored.some(asksAgain)) return true;
  const causes = unscored.map(({ error_code }) => error_code);
  // Where no stream was ever whole, the server lacks an ending.
  if (causes.includes('broken_stream') && causes.length < results.length) return true;
  return causes.some((cause) => TRANSIENT_CAUSES.includes(cause));
}

/** What would give the run's unscored conversations a verdict. */
export function stepsToFinish(run: StoredRun): NextStep[] {
  const { status } = run.manifest;
  if (status === 'complete' || status === 'stopped_early') return [];
  if (mayResumeHelp(run)) return [['Finish the run', `sparring run --resume ${run.id}`]];
  const unscored = run.results().find((result) => passedOf(result) === null);
  if (!unscored) return [];
  const again = isUnscoredEnding(unscored.ending) && !run.manifest.imported_from ? 'run' : `runs rescore ${run.id}`;
  return [
    ['Read why one is unscored', showCommand(run.id, unscored)],
    ['Once that is put right', `sparring ${again}`],
  ];
}
