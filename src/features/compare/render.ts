import { countOf, differenceText, percent } from '../../format/numbers.ts';
import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { describeMove } from '../../record/reported-models.ts';
import { counted, shorten } from '../../util/text.ts';
import { floorSizeText } from '../noise/render.ts';
import { breachRows } from '../summary/render.ts';
import type { ScenarioChange } from './changes.ts';
import type { Comparison, SideSummary } from './compare.ts';
import type { Flip } from './flips.ts';
import type { Unpaired } from './pair.ts';
import { describeMismatches } from './sentence.ts';
import type { TurnComparison, TurnDifference } from './turns.ts';

const MAX_FLIPS = 5;
const METHODS = { mcnemar: 'exact McNemar', sign_flip: 'sign-flip test', e_value: 'anytime-valid e-value' };
const STYLES = { better: 'green', worse: 'red', undecided: 'bold' } as const;
const SOURCES = {
  agent: 'the agent departs',
  user: 'the user departs',
  tools: 'a tool departs',
  ending: 'only one goes on',
};

export function renderComparison(comparison: Comparison): string {
  const { verdict, sentence, flipped, perTurn, breaches, changes } = comparison;
  return paragraphs(
    lines(
      paint(hasAlerts(comparison) ? 'red' : STYLES[verdict], sentence),
      ...caveatsOf(comparison).map((caveat) => paint('yellow', caveat)),
    ),
    section('Critical checks broken', breachRows(breaches)),
    table(factsOf(comparison)),
    section('Changed scenarios', changeRows(changes)),
    ...(['lost', 'gained'] as const).map((change) =>
      renderFlips(
        change === 'lost' ? 'Lost' : 'Gained',
        flipped.filter((flip) => flip.change === change),
      ),
    ),
    perTurn && renderTurnComparison(perTurn),
    section('By tag', sliceRows(comparison)),
    section(
      'Not paired',
      unpairedRows(notCompared(comparison)).map(([cause, ids]) => [`${cause}: ${ids}`]),
    ),
  );
}

/** Whether its sentence opens with something that the verdict leaves out. */
export function hasAlerts({ breaches, changes }: Comparison): boolean {
  return breaches.length > 0 || changes.some(({ concern }) => concern);
}

/** The unpaired scenarios that are not shown as changes. */
export function notCompared({
  unpaired,
  changes = [],
}: Pick<Comparison, 'unpaired'> & Partial<Comparison>): Unpaired[] {
  const shown = new Set(changes.map(({ scenario }) => scenario));
  return unpaired.filter(({ scenario }) => !shown.has(scenario));
}

/** All that keeps it from being a comparison of two full runs. */
export function caveatsOf(comparison: Comparison): string[] {
  const { newlyUnscored, stoppedEarly } = comparison;
  const partial = (['base', 'candidate'] as const).flatMap((which) => {
    const { status, scenarios } = comparison[which];
    if (status === 'complete') return [];
    return status === 'stopped_early'
      ? `The ${which} was stopped early: these figures rest on ${comparison.pairs} of its ${counted(scenarios, 'scenario')}.`
      : `The ${which} is ${status === 'running' ? 'still running' : 'incomplete'}. Its unscored conversations count against any verdict.`;
  });
  const unscored =
    newlyUnscored.length > 0 && !stoppedEarly ? [`Passed before, and unscored now: ${someOf(newlyUnscored)}.`] : [];
  return [...partial, ...unscored, ...comparison.movedModels.map(describeMove)];
}

export function factsOf(comparison: Comparison): [label: string, value: string][] {
  const { base, candidate, pairs, p, method, missRate } = comparison;
  const sides: [string, string][] = [
    ['Base', sideText(base)],
    ['Candidate', sideText(candidate)],
  ];
  if (pairs === 0) return sides;
  const facts: [string, string][] = [
    ...sides,
    ['Difference', `${differenceText(comparison)}, ${pText(p)} (${METHODS[method]})`],
    ['Noise floor', floorText(comparison)],
  ];
  if (missRate !== null) facts.push(['Miss rate', `${percent(missRate, 100)} of the user's turns had no recording`]);
  return facts;
}

/** Only the tags in which something moved. One that every scenario has would repeat the verdict. */
export function sliceRows({ slices, pairs }: Comparison): string[][] {
  const moved = slices.filter((slice) => slice.gained + slice.lost > 0 && slice.pairs < pairs);
  return moved.map((slice) => [
    shorten(slice.tag, 50),
    slice.verdict,
    `gained ${slice.gained}, lost ${slice.lost} of ${slice.pairs}`,
    `${differenceText(slice)}, adjusted ${pText(slice.adjustedP)}`,
  ]);
}

/** One row for each cause. */
export function unpairedRows(unpaired: readonly Unpaired[]): string[][] {
  const byCause = new Map<string, string[]>();
  for (const { scenario, differs } of unpaired) {
    const cause = describeMismatches(differs);
    const ids = byCause.get(cause) ?? [];
    ids.push(scenario);
    byCause.set(cause, ids);
  }
  return [...byCause].map(([cause, ids]) => [cause, someOf(ids)]);
}

export function flipText({ base, candidate, parting }: Flip): string {
  const tallies = base.of + candidate.of > 2 && `${countOf(base)} → ${countOf(candidate)}`;
  const where = parting && `${SOURCES[parting.source]} at turn ${parting.turn}`;
  return [tallies, parting === null ? 'the same conversation, judged differently' : where].filter(Boolean).join('; ');
}

function renderFlips(heading: string, flips: readonly Flip[]): string {
  if (flips.length === 0) return '';
  const shown = flips.slice(0, MAX_FLIPS).map((flip) => {
    const { scenario, parting, reason } = flip;
    return lines(
      `  ${scenario}  ${paint('dim', flipText(flip))}`.trimEnd(),
      parting ? `    - ${parting.base}\n    + ${parting.candidate}` : undefined,
      reason && `    ${paint('dim', shorten(reason, 200))}`,
    );
  });
  const rest = flips.length - shown.length;
  return lines(paint('bold', heading), ...shown, rest > 0 && paint('dim', `  and ${rest} more; --json has them all`));
}

function sideText(side: SideSummary): string {
  const tally = side.of > 0 && `${countOf(side)} passed (${percent(side.passed / side.of, side.of)})`;
  return [tally, side.system, side.baseline ?? `run ${side.runId}`].filter(Boolean).join(' · ');
}

function pText(p: number): string {
  return p < 0.0001 ? 'p < 0.0001' : `p = ${Number(p.toFixed(4))}`;
}

function floorText({ noiseFloor: floor }: Comparison): string {
  if (!floor) return 'none is stored for this setup; measure it with: sparring noise';
  // The floor is a share of all the paired scenarios, of which an incomplete run has scored only some.
  const paired = floor.share > 0 ? floor.scenarios / floor.share : 1;
  const users = floor.users === 'fresh' ? ' with fresh users' : '';
  return `${floorSizeText(floor.scenarios, paired)} between ${floor.runs} identical runs${users}`;
}

/** The first turn of each series at which the runs are known to differ. Nothing when there is none. */
export function renderTurnComparison({ tests }: TurnComparison): string {
  const decided = tests.filter(({ verdict }) => verdict !== 'undecided');
  const firsts = decided.filter(
    (test) => decided.find(({ series, verdict }) => series === test.series && verdict === test.verdict) === test,
  );
  const rows = firsts.map((test) => [
    paint(test.verdict === 'worse' ? 'red' : 'green', test.verdict),
    shorten(test.label, 80),
    `${figure(test, 'base')} → ${figure(test, 'candidate')}`,
    paint(
      'dim',
      `${test.gained} gained, ${test.lost} lost, p ${test.adjustedP < 0.001 ? '< 0.001' : `= ${test.adjustedP.toFixed(3)}`}`,
    ),
  ]);
  return section(`Per turn, where the runs first differ (p adjusted for ${counted(tests.length, 'test')})`, rows);
}

function figure(test: TurnDifference, side: 'base' | 'candidate'): string {
  const { total, of } = test[side];
  if (test.unit === 'conversations') return countOf({ passed: total, of });
  return test.unit === 'share' ? percent(total / of, of) : String(Math.round((total / of) * 10) / 10);
}

/** Such as "edited; passed 1 of 1 before and 0 of 1 now". */
export function changeText(given: ScenarioChange): string {
  const { change, base, candidate, formerId, droppedChecks, changedRequirements, leftFilter } = given;
  if (change === 'renamed') return `renamed from ${formerId}`;
  const tallies = [base && `${countOf(base)} before`, candidate?.of && `${countOf(candidate)} now`].filter(Boolean);
  const parts = [
    leftFilter ? 'removed, or no longer selected by the filter' : change,
    tallies.length > 0 && `passed ${tallies.join(' and ')}`,
    candidate?.unscored && `${candidate.unscored} unscored`,
    droppedChecks && `no longer checked: ${droppedChecks.join(', ')}`,
    changedRequirements && `no longer checked as before: ${changedRequirements.join(', ')}`,
  ];
  return parts.filter(Boolean).join('; ');
}

export function changeRows(changes: readonly ScenarioChange[]): string[][] {
  return changes.map((change) => [change.scenario, changeText(change), shorten(change.reason ?? '', 120)]);
}
