import { countOf, percent, range } from '../../format/numbers.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { shorten } from '../../redact/cut.ts';
import { counted } from '../../util/text.ts';
import type { Endings, Rate, TurnRate } from '../metrics/index.ts';
import type { RecoverySummary } from './turn-profile.ts';
import { type Adherence, type TurnProfile, timesBroken } from './turn-profile.ts';
import type { MeanScore, RubricByTurn } from './turn-scores.ts';

/** Fewer failures of a check than this make no pattern, and the failure groups name them already. */
const MIN_FAILURES = 3;
const MAX_FAILING_TURNS = 5;
const GOAL_COLUMNS = ['Turn', 'Reached', '95% interval', 'Talking', 'Their progress', 'Ended before'];
const RUBRIC_COLUMNS = ['Turn', 'Mean', 'At the mark', '95% interval', 'Mean of latest', 'No score', 'Ended before'];

export function endingsText(endings: Endings): string {
  return Object.entries(endings)
    .sort(([, a], [, b]) => b - a)
    .map(([ending, count]) => `${count} ${ending}`)
    .join(', ');
}

/** Every table, for `show --turns`. */
export function renderTurns({ goal, toGoal, adherence, recovery, rubrics = [] }: TurnProfile): string {
  if (goal.length + rubrics.length === 0) return 'No conversation is scored, so there is nothing to show per turn.';
  const goalRows = goal.map(({ turn, reached, talking, progress, ended }) => [
    String(turn),
    ...rateCells(reached),
    String(talking),
    progress
      ? `${percent(progress.mean, progress.of)}${progress.of < talking ? ` (${progress.of} structured)` : ''}`
      : '',
    paint('dim', endingsText(ended)),
  ]);
  return paragraphs(
    lines(
      titled('Goal, by turn', GOAL_COLUMNS, goalRows),
      toGoal &&
        `  Turns to goal: median ${tenths(toGoal.median)}, 90% within ${Math.ceil(toGoal.p90)}, among the ${toGoal.of} that reached it.`,
    ),
    ...rubrics.map(renderRubric),
    ...adherence
      .filter((check) => timesBroken(check) > 0)
      .flatMap((check) => [
        renderAdherence(check, 'byTurn'),
        check.statedAt === undefined && renderAdherence(check, 'sinceStated'),
      ]),
    section('Kept at every turn', adherence.flatMap(keptRows), Infinity),
    section('Recovery after an interruption', recovery.map(recoveryRow)),
  );
}

function renderRubric({ rubric, byTurn }: RubricByTurn): string {
  const mean = (score?: MeanScore): string => (score ? `${score.mean.toFixed(2)} (n = ${score.of})` : '');
  const rows = byTurn.map(({ turn, score, atMark, latest, notApplicable, undecided, notJudged, ended }) => {
    const unscored = Object.entries({ 'not applicable': notApplicable, undecided, 'not judged': notJudged });
    return [
      String(turn),
      score?.mean.toFixed(2) ?? '',
      ...(atMark.of > 0 ? rateCells(atMark) : ['', '']),
      mean(latest),
      paint('dim', unscored.flatMap(([why, count]) => (count > 0 ? `${count} ${why}` : [])).join(', ')),
      paint('dim', endingsText(ended)),
    ];
  });
  return titled(`Scores for ${shorten(rubric, 50)}, by turn`, RUBRIC_COLUMNS, rows);
}

function keptRows(adherence: Adherence): string[][] {
  const last = adherence.byTurn.at(-1);
  if (!last || timesBroken(adherence) > 0) return [];
  const reach = `up to turn ${last.turn}, which ${last.talking.of} had`;
  return [[shorten(adherence.check, 50), ...rateCells(last.kept), reach]];
}

function recoveryRow({ resumesGoal, recovered, medianTurns }: RecoverySummary): string[] {
  const who = resumesGoal ? 'the user returns to the goal' : 'it is left to the agent';
  const wait = medianTurns === undefined ? '' : `median ${counted(tenths(medianTurns), 'turn')} to the next step`;
  return [who, ...rateCells(recovered), wait];
}

/** The check that is broken most, on the axis where its failures lie closest together, at the turns where it fails. */
export function renderWorstCheck({ adherence: [worst] }: TurnProfile): string {
  if (!worst || timesBroken(worst) < MIN_FAILURES) return '';
  const failing = (rows: TurnRate[]): TurnRate[] =>
    rows.filter(({ broken }) => broken > 0).sort((a, b) => b.broken - a.broken);
  const [byTurn, sinceStated] = [failing(worst.byTurn), failing(worst.sinceStated)];
  const isSharperSince = (sinceStated[0]?.broken ?? 0) > (byTurn[0]?.broken ?? 0);
  const shown = (isSharperSince ? sinceStated : byTurn).slice(0, MAX_FAILING_TURNS).map(({ turn }) => turn);
  shown.push(Math.min(...shown) - 1);
  return lines(
    renderAdherence(worst, isSharperSince ? 'sinceStated' : 'byTurn', shown),
    paint('dim', '  Every turn and check: sparring show --turns'),
  );
}

function renderAdherence(adherence: Adherence, axis: 'byTurn' | 'sinceStated', turns?: number[]): string {
  const rows = adherence[axis]
    .filter(({ turn }) => turns?.includes(turn) ?? true)
    .map(({ turn, kept, broken, talking, ended }) => [
      axis === 'byTurn' ? String(turn) : `+${turn}`,
      ...rateCells(kept),
      broken > 0 ? paint('red', String(broken)) : '',
      countOf(talking),
      paint('dim', endingsText(ended)),
    ]);
  const stated = adherence.statedAt ? ` (stated at turn ${adherence.statedAt})` : '';
  const title = `Adherence to ${shorten(adherence.check, 50)}${stated}, by ${axis === 'byTurn' ? 'turn' : 'turns since it was stated'}`;
  return titled(title, ['Turn', 'Kept', '95% interval', 'Broke', 'Kept, of those talking', 'Ended before'], rows);
}

function rateCells(rate: Rate): string[] {
  return [countOf(rate), paint('dim', range(rate.interval, rate.of))];
}

function titled(title: string, heading: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  return lines(paint('bold', title), table([heading.map((cell) => paint('dim', cell)), ...rows], '  '));
}

function tenths(value: number): number {
  return Math.round(value * 10) / 10;
}
