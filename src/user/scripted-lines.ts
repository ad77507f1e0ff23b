import type { Scenario } from '../scenario/scenario.ts';
import { buildScript } from '../scenario/script.ts';
import type { Focus, UserSession } from './user.ts';

/** Says the scenario's fixed lines at their turns, and leaves the others to `user`. */
export function withScript(user: UserSession, scenario: Scenario): UserSession {
  const script = buildScript(scenario);

  // `resume` applies to one unscripted turn only. `aside` lasts until the next interruption.
  function focusAt(turn: number): Focus | undefined {
    let spokeSince = false;
    for (let earlier = turn - 1; earlier > 0 && script.size > 0; earlier--) {
      const line = script.get(earlier);
      if (line?.resumesGoal === false) return 'aside';
      if (line?.resumesGoal) return spokeSince ? undefined : 'resume';
      spokeSince ||= !line;
    }
    return undefined;
  }

  return {
    ...user,
    next(view) {
      const line = script.get(view.turn);
      if (!line) return user.next({ ...view, focus: focusAt(view.turn) });
      return Promise.resolve({ type: 'say', text: line.text, source: 'scripted', line: line.line });
    },
  };
}
