import type { Scenario } from '../scenario/scenario.ts';
import { scriptOf } from '../scenario/script.ts';
import type { Focus, User } from './user.ts';

/** Says the scenario's fixed lines at their turns, and leaves the others to `user`. */
export function withScript(user: User, scenario: Scenario): User {
  const script = scriptOf(scenario);

  // The push back to the goal is given once. A user that has drifted off stays so until another interruption.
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

  return (view) => {
    const line = script.get(view.turn);
    return line
      ? { text: line.text, source: 'scripted', line: line.line }
      : user({ ...view, focus: focusAt(view.turn) });
  };
}
