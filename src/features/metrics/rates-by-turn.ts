import type { Ending } from '../../record/ending.ts';
import type { Tally } from '../../stats/rate.ts';
import { computeRate, type Rate } from './completion.ts';

export type Endings = Partial<Record<Ending, number>>;

/** The turns of one conversation: the first that counts, that of the event, and its last. */
export interface TurnSpan {
  /** Conversations of one task resemble each other. */
  task: string;
  from: number;
  /** `NEVER` if it did not happen. */
  eventAt: number;
  until: number;
  ending: Ending;
}

/** The counts after one turn. */
export interface TurnRate {
  turn: number;
  /** Those that are good by now, of all that count so far. A finished conversation counts by its last result. */
  kept: Rate;
  /** The same among those that had this turn. Conversations that succeed end, so it can fall with no new failure. */
  talking: Tally;
  /** Those to which the event happened in this very turn. */
  broken: number;
  /** How the others had ended. */
  ended: Endings;
}

/** Goes over the turns once. The event turns a conversation good (a goal), or bad (a broken check). */
export function ratesByTurn(spans: readonly TurnSpan[], event: 'good' | 'bad'): TurnRate[] {
  const [joining, happening, leaving] = [byTurn(spans, 'from'), byTurn(spans, 'eventAt'), byTurn(spans, 'until')];
  const [atStart, change] = event === 'good' ? [0, 1] : [1, -1];
  const tallies = new Map<string, Tally>();
  const talking = { passed: 0, of: 0 };
  const ended: Endings = {};
  const steps: TurnRate[] = [];
  function count({ task }: TurnSpan, passed: number, of: number): void {
    const tally = tallies.get(task);
    if (tally) add(tally, passed, of);
    else tallies.set(task, { passed, of });
    add(talking, passed, of);
  }
  for (let turn = 0; turn < leaving.length; turn++) {
    for (const span of joining[turn] ?? []) count(span, atStart, 1);
    for (const span of happening[turn] ?? []) count(span, change, 0);
    if (tallies.size === 0) continue;
    const unchanged = joining[turn] || happening[turn] ? undefined : steps.at(-1)?.kept;
    const kept = unchanged ?? computeRate(tallies.values());
    steps.push({ turn, kept, talking: { ...talking }, broken: happening[turn]?.length ?? 0, ended: { ...ended } });
    for (const { eventAt, ending } of leaving[turn] ?? []) {
      add(talking, -(eventAt <= turn ? atStart + change : atStart), -1);
      ended[ending] = (ended[ending] ?? 0) + 1;
    }
  }
  return steps;
}

function add(tally: Tally, passed: number, of: number): void {
  tally.passed += passed;
  tally.of += of;
}

function byTurn(spans: readonly TurnSpan[], key: 'from' | 'eventAt' | 'until'): (TurnSpan[] | undefined)[] {
  const lists: (TurnSpan[] | undefined)[] = [];
  for (const span of spans) {
    const turn = span[key];
    if (!Number.isFinite(turn)) continue;
    lists[turn] ??= [];
    lists[turn].push(span);
  }
  return lists;
}
