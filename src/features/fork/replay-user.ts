import type { RecordEvent } from '../../record/record.ts';
import type { RunPlan } from '../../run/plan.ts';
import type { Simulator } from '../../user/simulator.ts';
import type { UserTurn } from '../../user/user.ts';
import { intercept } from '../cost/intercept.ts';
import type { TurnFingerprint } from './path.ts';

export interface ReplayedTurns {
  /** The recorded turns, from 0 up to the one at which the branches fork. */
  turns: readonly RecordEvent[][];
  path: readonly TurnFingerprint[];
  /** Replaces the last of those messages. */
  say?: string;
}

/** A simulator whose users say what the recorded one said, with no model call, and then go their own way. */
export function replayUserTurns({ simulator, run }: RunPlan, { turns, path, say }: ReplayedTurns): Simulator {
  const forkTurn = turns.length - 1;
  const isRulePlayed = run.simulated_user?.provider === 'rules';
  return {
    ...simulator,
    userFor(conversation) {
      const { recorder } = conversation;
      const user = simulator.userFor(conversation);
      intercept(recorder, (next) => async (call, live) => {
        const { kind, turn = forkTurn } = call;
        if (kind !== 'goal_check' || turn >= forkTurn) return next(call, live);
        const { met = false, reason } = turns[turn]?.find((event) => event.type === 'goal_check') ?? {};
        return { reply: { met, reason } as never, replayed: true };
      });
      return async (view): Promise<UserTurn> => {
        const recorded = turns[view.turn]?.find((event) => event.type === 'user');
        if (!recorded) return user(view);
        // A rule-played user has to hear it all, to know which rules it has used up.
        if (isRulePlayed) await user(view);
        if (view.turn === forkTurn && say !== undefined) return { text: say, source: 'scripted' };
        // A volatile value, such as a booking reference, becomes this branch's own.
        const masked = path[view.turn]?.user ?? '';
        const own = masked.includes('⟦volatile') ? String(recorder.masker.unmask(masked)) : recorded.text;
        const { text, line, leaving } = recorded;
        return { text: own.includes('⟦') ? text : own, source: line ? 'scripted' : 'replayed', line, leaving };
      };
    },
  };
}
