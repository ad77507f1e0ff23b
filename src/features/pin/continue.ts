import type { Project } from '../../project/project.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { draftFrom } from './draft.ts';
import { type GoalOptions, withGoal } from './goal.ts';
import { projectWith } from './project.ts';
import { withRoomFor } from './scenario.ts';

/** The tag of a scenario that holds a log's real values, and so must not reach a file. */
export const UNSCREENED = 'unscreened-log';

/** A scenario whose user can go on from any turn of a conversation that had none. It has the conversation's real values. */
export function scenarioToContinue(project: Project, run: StoredRun, result: Result, options: GoalOptions): Scenario {
  const { scenario: drafted, isGuess } = withGoal(draftFrom(project, run, result, 'exact'), result, options, project);
  if (isGuess) {
    throw new InputError(
      `${result.scenario} had no scenario, so nothing says what should have happened. Say so with --goal, or with --accept if the agent did the right thing.`,
    );
  }
  const scenario = withRoomFor({ ...drafted, opening_utterance: undefined }, result.turns, project);
  projectWith(project, scenario);
  const isLog = run.manifest.imported_from !== undefined;
  return { ...scenario, id: result.scenario, tags: isLog ? [UNSCREENED] : [] };
}
