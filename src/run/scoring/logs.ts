import { combineVerdicts } from '../../check/score.ts';
import { buildCriteria } from '../../judge/criteria.ts';
import type { Project } from '../../project/project.ts';
import type { Ending } from '../../record/ending.ts';
import type { CheckVerdict, GoalVerdict, Verdict } from '../../record/verdict.ts';
import type { Scenario } from '../../scenario/scenario.ts';

/** Nobody knows what a real user wanted, so this is neither met nor missed. */
const NO_GOAL: GoalVerdict = { outcome: 'undecided', basis: 'imported', missing: [] };

/** What checkers and judges get in place of a scenario, for a logged conversation. It asks for nothing. */
export function blankScenario(id: string): Scenario {
  const lists = { expect: [], style_examples: [], constraints: [], interruptions: [], rules: [], tags: [] };
  return { id, persona: '', goal: {}, facts: {}, context: {}, hold_open: false, seed: 0, ...lists };
}

export function canScoreLogs({ rules, settings }: Project): boolean {
  return (
    Boolean(rules.everyConversation?.length) || buildCriteria(blankScenario(''), settings.rubrics ?? []).length > 0
  );
}

/** From the checks alone, unless the log came with another program's verdict on its goal. */
export function verdictOnLog(ending: Ending, checks: CheckVerdict[], earlier?: Verdict): Verdict {
  if (earlier && earlier.goal.outcome !== 'undecided') return combineVerdicts(ending, earlier.goal, checks);
  return { ...combineVerdicts(ending, { ...NO_GOAL, outcome: 'pass' }, checks), goal: NO_GOAL };
}
