import { resolve } from 'node:path';
import { findPaths } from '../../scenario/files.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { goalModelOf } from '../../user/simulator.ts';
import { fromRoot } from '../../util/paths.ts';
import type { ImportTarget } from './target.ts';

import type { Destination, ImportedScenario } from './write.ts';

export async function reachWarnings(
  scenarios: readonly ImportedScenario[],
  source: string,
  { target: { root, settings }, folder, draftFolder }: Destination,
): Promise<string[]> {
  if (!settings) return ['There is no project here, so their tools were not checked. Start one with: sparring init'];
  const reached = await findPaths(settings.scenarios, root, [draftFolder]);
  const files = scenarios.flatMap(({ file, isDraft }) =>
    file ? { isDraft, isReached: reached.has(resolve(root, file)) } : [],
  );
  return [
    files.some(({ isDraft, isReached }) => !isDraft && !isReached) &&
      `They are not in the suite yet. Add ${fromRoot(root, folder)} to scenarios in the project file.`,
    files.some(({ isDraft, isReached }) => isDraft && isReached) &&
      'The drafts would be run too. Take drafts out of scenarios in the project file.',
    reached.has(source) && `The project does not load while its scenarios include ${fromRoot(root, source)}.`,
  ].filter((warning) => warning !== false);
}

export function modelWarnings(scenarios: readonly Scenario[], { settings }: ImportTarget): string[] {
  if (!settings) return [];
  const user = settings.system.simulated_user;
  const isScripted = ({ constraints, max_turns, opening_utterance }: Scenario): boolean =>
    opening_utterance !== undefined && constraints.filter(({ utterance }) => utterance).length + 1 === max_turns;
  return [
    user.provider === 'rules' &&
      !scenarios.every(isScripted) &&
      'The rule-played user cannot follow their instructions, and the agent would fail for it. Give simulated_user a model.',
    !goalModelOf(user) &&
      scenarios.some(({ goal, expect }) => typeof goal === 'string' || (expect.length > 0 && !settings.judge)) &&
      'Their expect lines and prose goals need a model. Give simulated_user a model or a goal_check.',
  ].filter((warning) => warning !== false);
}
