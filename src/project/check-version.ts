import { readCapabilities, type SystemConfig } from '../agent/config.ts';
import { reachProblems } from '../agent/reachability.ts';
import { checkProblems, scenarioProblems } from '../check/problems.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { systemPath } from './declarations.ts';
import { readProjectChecks } from './judging.ts';
import type { ProblemList } from './problem-list.ts';
import type { Project } from './project.ts';

/** Finds what one version of the agent cannot be tested on. Loading a project refuses only what none can. */
export function checkVersion(
  { root, settings, systems, features: shared }: Project,
  system: SystemConfig,
  scenarios: readonly Scenario[],
  problemList: ProblemList,
): void {
  if (systems.length === 1) return;
  const capabilities = readCapabilities(system, root);
  const features = { ...shared, seesTools: capabilities.seesTools };
  const add = (subject: string, problems: readonly { message: string }[]): void => {
    for (const { message } of problems)
      problemList.add(systemPath(settings, system.name), `${system.name} cannot be tested on ${subject}. ${message}`);
  };
  for (const { id, checker } of readProjectChecks(settings))
    add(`the check ${id}`, checkProblems(checker, [], features));
  // Only the stand-in scenario of a free chat has no goal, and it asks nothing of the agent.
  for (const scenario of scenarios.filter(({ goal }) => Object.keys(goal).length > 0))
    add(scenario.id, [...scenarioProblems(scenario, features), ...reachProblems(scenario, capabilities, features)]);
}
