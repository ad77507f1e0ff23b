import type { Layout, Row } from '../../format/layout.ts';
import { countOf, differenceText, passedText, percent, pText } from '../../format/numbers.ts';
import { someOf } from '../../format/some-of.ts';
import { paint, paragraphs, TERMINAL } from '../../format/terminal.ts';
import { describeMove } from '../../record/reported-models.ts';
import { shorten } from '../../redact/cut.ts';
import { groupBy } from '../../stats/clusters.ts';
import { counted } from '../../util/text.ts';
import { indexBy } from '../metrics/index.ts';
import { floorSizeText } from '../noise/index.ts';
import { breachRows } from '../summary/index.ts';
import type { ScenarioChange } from './changes.ts';
import type { Comparison, OutcomeComparison, SideSummary } from './compare.ts';
import type { Flip } from './flips.ts';
import type { Unpaired } from './pair.ts';
import { amountWords, describeAmounts, listAmountFacts } from './render-amounts.ts';
import { brokenCheckText, describeAlerts, describeMismatches, verdictText } from './sentence.ts';
import type { TurnDifference } from './turns.ts';

const MAX_FLIPS = 5;
const METHODS = { mcnemar: 'exact McNemar', sign_flip: 'sign-flip test', e_value: 'anytime-valid e-value' };
const STYLES = { better: 'green', worse: 'red', undecided: 'bold' } as const;

const SOURCES = {
  agent: "the agent's answer first differs",
  user: "the user's message first differs",
  tools: "a tool's result first differs",
  ending: 'only one of the conversations continues',
};

/** What broke comes before the statistics. A check that has its own decision may leave out the verdict. */
export function renderComparison(comparison: Comparison, layout: Layout = TERMINAL, statesVerdict = true): string {
  const { verdict, reason, flipped, perTurn, breaches, changes } = comparison;
  const flipRows = (wanted: Flip['change']): Row[] => flipped.filter(({ change }) => change === wanted).map(flipRow);
  const alerts = describeAlerts(comparison);
  const style = alerts.length > 0 && verdict === 'better' ? 'bold' : STYLES[verdict];
  const notPaired = unpairedRows(notCompared(comparison)).map((cells) => [cells.join(': ')]);
  const tests = counted(perTurn?.tests.length ?? 0, 'test');
  const amounts = describeAmounts(comparison);
  return paragraphs(
    layout.sentences(
      ...alerts.map((alert) => ['red', alert] as const),
      ...(statesVerdict ? [[style, `${verdictText(comparison)}: ${reason}`] as const] : []),
      ...(amounts ? [[amountWords(comparison, 'worse') ? 'yellow' : 'green', amounts] as const] : []),
      ...listCaveats(comparison).map((caveat) => ['yellow', caveat] as const),
    ),
    layout.section('Critical checks broken', breachRows(breaches)),
    layout.section('Checks broken', brokenCheckRows(comparison)),
    layout.section('Changed scenarios', changeRows(changes)),
    layout.section('Lost', flipRows('lost'), MAX_FLIPS),
    layout.section('Gained', flipRows('gained'), MAX_FLIPS),
    layout.facts(listFacts(comparison)),
    layout.section(`Per turn, where the runs first differ (p adjusted for ${tests})`, turnRows(comparison)),
    layout.section('By tag', sliceRows(comparison)),
    layout.section('Not paired', notPaired),
  );
}

export function brokenCheckRows({ brokenChecks }: Comparison): string[][] {
  return brokenChecks.map((broken) => [
    shorten(broken.check, 50),
    `${brokenCheckText(broken)}: ${someOf(broken.scenarios, 3)}`,
  ]);
}

/** The unpaired scenarios that are not shown as changes. */
export function notCompared({ unpaired = [], changes = [] }: Partial<Comparison>): Unpaired[] {
  const shown = new Set(changes.map(({ scenario }) => scenario));
  return unpaired.filter(({ scenario }) => !shown.has(scenario));
}

/** Why it is less than a comparison of two full runs. */
export function listCaveats(comparison: OutcomeComparison): string[] {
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

export function listFacts(comparison: Comparison): [label: string, value: string][] {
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
  return comparison.comparable ? [...facts, ...listAmountFacts(comparison)] : facts;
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
  const byCause = indexBy(unpaired, ({ differs }) => describeMismatches(differs));
  return [...byCause].map(([cause, alike]) => [cause, someOf(alike.map(({ scenario }) => scenario))]);
}

export function flipText({ base, candidate, parting }: Flip): string {
  const tallies = base.of + candidate.of > 2 && `${countOf(base)} → ${countOf(candidate)}`;
  const where = parting && `${SOURCES[parting.source]} at turn ${parting.turn}`;
  return [tallies, parting === null ? 'the same conversation, judged differently' : where].filter(Boolean).join('; ');
}

function flipRow(flip: Flip): Row {
  const { scenario, parting, reason = '' } = flip;
  const excerpts = parting ? [`- ${parting.base}`, `+ ${parting.candidate}`] : [];
  return [scenario, paint('dim', flipText(flip)), [...excerpts, shorten(reason, 200)]];
}

function sideText(side: SideSummary): string {
  const share = side.unscored === 0 ? ` (${percent(side.passed / side.of, side.of)})` : '';
  const tally = side.of > 0 && passedText(side, side.unscored) + share;
  return [tally, side.system, side.baseline ?? `run ${side.runId}`].filter(Boolean).join(' · ');
}

function floorText({ noiseFloor: floor }: Comparison): string {
  if (!floor) return 'none is stored for this setup; measure it with: sparring noise';
  // The floor is a share of all the paired scenarios, of which an incomplete run has scored only some.
  const paired = floor.share > 0 ? floor.scenarios / floor.share : 1;
  const users = floor.users === 'fresh' ? ' with fresh users' : '';
  return `${floorSizeText(floor.scenarios, paired)} between ${floor.runs} identical runs${users}`;
}

/** The first turn of each series at which the runs are known to differ. */
export function turnRows({ perTurn }: Pick<Comparison, 'perTurn'>): string[][] {
  const decided = perTurn?.tests.filter(({ verdict }) => verdict !== 'undecided') ?? [];
  return groupBy(decided, ({ series, verdict }) => series + verdict)
    .flatMap((tests) => tests.slice(0, 1))
    .map((test) => [
      shorten(test.label, 80),
      test.verdict,
      `${figure(test, 'base')} → ${figure(test, 'candidate')}`,
      `gained ${test.gained}, lost ${test.lost}, ${pText(test.adjustedP)}`,
    ]);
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
