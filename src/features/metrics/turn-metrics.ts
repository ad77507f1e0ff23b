import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import { findCheckSpans, NEVER, progressAt, recoveriesOf, turnOfGoal } from './timeline.ts';

/** As a rule of a release file spells it. */
export type TurnMetric =
  /** The check, or else every check, was unbroken by `at_turn`, or by `turns_after` it was stated, or else at all. */
  | { metric: 'adherence'; check?: string; at_turn?: number; turns_after?: number }
  | { metric: 'goal_reached'; by_turn: number }
  /** At least this share of a structured goal's parts was met. */
  | { metric: 'progress'; by_turn: number; share: number }
  /** After each interruption the goal advanced, within so many turns if given. */
  | { metric: 'recovery'; within?: number };

/**
 * The metric's outcome for each conversation of `run`, as `talliesOf` takes it; null where it does not apply.
 * A conversation that has ended keeps its last standing, so that ending sooner or later cannot move a rate.
 */
export function turnMetric(run: Pick<StoredRun, 'scenarios'>, spec: TurnMetric): (result: Result) => boolean | null {
  switch (spec.metric) {
    case 'adherence': {
      const { check, at_turn = NEVER, turns_after = NEVER } = spec;
      return (result) =>
        all(
          findCheckSpans(result).filter(
            (hold) => (check === undefined || hold.check === check) && hold.statedAt <= at_turn,
          ),
          ({ statedAt, brokenAt }) => brokenAt === NEVER || brokenAt > Math.min(at_turn, statedAt + turns_after),
        );
    }
    case 'goal_reached':
      return (result) => {
        const turn = turnOfGoal(result);
        return turn === null ? null : turn <= spec.by_turn;
      };
    case 'progress':
      return (result) => {
        const share = progressAt(result, spec.by_turn);
        return share === null ? null : share >= spec.share;
      };
    case 'recovery':
      return (result) =>
        all(
          recoveriesOf(result, run.scenarios().get(result.scenario)?.scenario),
          ({ turns }) => turns < NEVER && turns <= (spec.within ?? NEVER),
        );
  }
}

/** Such as "adherence to cap 3 turns after it was stated". */
export function describeTurnMetric(spec: TurnMetric): string {
  switch (spec.metric) {
    case 'adherence': {
      const at = spec.at_turn === undefined ? '' : ` at turn ${spec.at_turn}`;
      const after = spec.turns_after === undefined ? '' : ` ${counted(spec.turns_after, 'turn')} after it was stated`;
      return `adherence to ${spec.check ?? 'every check'}${at}${after}`;
    }
    case 'goal_reached':
      return `goal reached by turn ${spec.by_turn}`;
    case 'progress':
      return `${Math.round(spec.share * 100)}% of the goal met by turn ${spec.by_turn}`;
    case 'recovery':
      return `recovery ${spec.within === undefined ? 'after' : `within ${counted(spec.within, 'turn')} of`} an interruption`;
  }
}

function all<Item>(items: readonly Item[], holds: (item: Item) => boolean): boolean | null {
  return items.length === 0 ? null : items.every(holds);
}
