// What the command line and the viewer both say of a run. The viewer's page runs this, so it has no colours.
import { countOf, percent } from '../../format/numbers.ts';
import { shorten } from '../../redact/cut.ts';
import { counted } from '../../util/text.ts';
import { type Cause, describeBreaches } from '../metrics/index.ts';
import type { FailureGroup } from './failures.ts';
import type { RunSummary } from './summary.ts';

const MAX_PASS_K = 8;
const UNFINISHED = {
  running: 'Still running',
  stopped_early: 'Stopped early',
  interrupted: 'Interrupted',
  incomplete: 'Incomplete',
};

export function breachAlert({ breaches }: RunSummary): string | undefined {
  return breaches.length > 0 ? `Breach: ${describeBreaches(breaches)}.` : undefined;
}

/** Why the count says less than it seems to. */
export function listRunCaveats({ selection, completion, goal }: RunSummary): string[] {
  return [
    selection?.by_outcome && 'These scenarios were picked by outcome, so the rate is biased.',
    completion.passed > goal.passed && 'These conversations have no goal, so a pass means only that no check failed.',
  ].flatMap((caveat) => caveat || []);
}

/** Undefined when the run lacks nothing. */
export function describeUnfinished(summary: RunSummary): UnfinishedRun | undefined {
  const { status, unscored, planned, stoppedBecause, unscoredReasons } = summary;
  if (unscored === 0 || status === 'complete') return undefined;
  return {
    sentence: `${UNFINISHED[status]}: ${countOf({ passed: unscored, of: planned })} conversations are unscored.`,
    stoppedBecause,
    reasons: unscoredReasons
      .filter(({ reason }) => reason !== stoppedBecause)
      .map(({ reason, count, scenario }) => [`${scenario}${count > 1 ? ` and ${count - 1} more` : ''}`, reason]),
  };
}

export interface UnfinishedRun {
  sentence: string;
  stoppedBecause?: string;
  reasons: [conversations: string, reason: string][];
}

/** Broken checks come first, so that many missed goals cannot push one off a list. */
export function checksFirst(groups: readonly FailureGroup[]): FailureGroup[] {
  return groups.toSorted((a, b) => Number(b.cause === 'check') - Number(a.cause === 'check'));
}

export function describeCause({ cause, name }: Cause): string {
  if (cause === 'check') return `broke ${shorten(name, 80)}`;
  if (cause === 'ending') return `ended ${name}`;
  // A part of a goal fails by a call that is missing, wrong or forbidden.
  return `goal failed on ${name === '*' ? 'another write' : name}`;
}

/** Such as "refund, replicate 2, turn 3". */
export function examplePlace({ scenario, replicate, turn }: FailureGroup['example'], replicates: number): string {
  const place = [scenario, (replicate > 0 || replicates > 1) && `replicate ${replicate}`, turn && `turn ${turn}`];
  return place.filter(Boolean).join(', ');
}

export function goalText({ goal }: RunSummary): string {
  return `${countOf(goal)}${goal.onWordsAlone > 0 ? ` (${goal.onWordsAlone} passed on the agent's word alone)` : ''}`;
}

export function resolutionLabel({ resolution, scenarios }: RunSummary): string {
  return `Each ${Math.round(1 / resolution) < scenarios ? 'scored ' : ''}scenario is worth`;
}

export function resolutionText({ resolution }: RunSummary): string {
  return counted(Number((resolution * 100).toPrecision(2)), 'percentage point');
}

/** Empty with one replicate. */
export function reliabilityText({ passK, replicates, completion }: RunSummary): string {
  const shares = replicates > 1 ? passK.slice(0, MAX_PASS_K) : [];
  return shares.map((share, k) => `pass^${k + 1} ${percent(share, completion.of)}`).join(', ');
}

/** One for each kind of recording that was used. */
export function listCassetteUse({ cassette }: RunSummary): string[] {
  return Object.entries(cassette)
    .filter(([, { hits, misses, stale }]) => hits + misses + stale > 0)
    .map(
      ([kind, { hits, misses, stale }]) =>
        `${kind.replace('_', ' ')}: ${counted(hits, 'hit')}, ${counted(misses, 'miss', 'misses')}, ${stale} stale`,
    );
}
