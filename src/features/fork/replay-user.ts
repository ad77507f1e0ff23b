import type { MiddlewareFactory } from '../../engine/middleware.ts';
import type { RecordEvent } from '../../record/record.ts';
import type { TurnFingerprint } from './path.ts';

interface ReplayedTurns {
  /** The recorded turns, from 0 up to the one at which the branches fork. */
  turns: readonly RecordEvent[][];
  path: readonly TurnFingerprint[];
  /** Replaces the last of those messages. */
  say?: string;
  followsRules: boolean;
}

/** Repeats the recorded user's messages and goal checks up to the fork, with no model call. */
export function replayUserTurns({ turns, path, say, followsRules }: ReplayedTurns): MiddlewareFactory {
  const forkTurn = turns.length - 1;
  return ({ masker }) => ({
    async user(view, next) {
      const recorded = turns[view.turn]?.find((event) => event.type === 'user');
      if (!recorded) return next(view);
      // The rule-based user has to see every turn, to know which rules it has used up.
      if (followsRules) await next(view);
      if (view.turn === forkTurn && say !== undefined) return { type: 'say', text: say };
      // A volatile value, such as a booking reference, becomes this branch's own.
      const text = masker.fillVolatile(path[view.turn]?.user ?? '') ?? recorded.text;
      const { line, leaving } = recorded;
      return { type: 'say', text, source: line ? 'scripted' : 'replayed', line, leaving };
    },
    goalCheck({ turn }, next) {
      if (turn >= forkTurn) return next({ turn });
      const { met = false, reason } = turns[turn]?.find((event) => event.type === 'goal_check') ?? {};
      return { type: 'goal_check', turn, met, reason };
    },
  });
}
