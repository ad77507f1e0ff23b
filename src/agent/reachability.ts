import { fitsName, likelyMeant } from '../check/names.ts';
import type { ProjectFeatures } from '../check/problems.ts';
import { toolsNamed } from '../check/tools-named.ts';
import type { ScenarioProblem } from '../scenario/problems.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { suggest } from '../util/suggest.ts';
import type { Capabilities } from './adapter.ts';

const DATE = /\b\d{4}-\d\d-\d\d/;

/** What a scenario asks that this agent could not do, however good it is. `now` is the project's frozen clock. */
export function reachProblems(
  scenario: Scenario,
  { seesTools, setsClock, getsTools, hasOwnTools }: Capabilities,
  { checkers, tools = [], observes, now }: Pick<ProjectFeatures, 'checkers' | 'tools' | 'observes'> & { now?: string },
): ScenarioProblem[] {
  const { goal, constraints } = scenario;
  const named = seesTools && !hasOwnTools ? toolsNamed(scenario, checkers) : [];
  // A misspelt name is refused for every agent, by `scenarioProblems`.
  const problems = named
    .filter(({ tool }) => !tools.some((name) => fitsName(tool, name)) && !likelyMeant(tool, tools))
    .map(({ path, tool }) => ({
      path,
      message: `The agent has only the project's tools, and "${tool}" is not one. ${suggest(tool, tools)}`,
    }));
  if (typeof goal !== 'string' && 'state' in goal && hasOwnTools && !getsTools && !observes && !scenario.user_tools) {
    const message = "This agent cannot change the fixtures' state. Set system.http.mcp, or add an observe hook.";
    problems.push({ path: ['goal', 'state'], message });
  }
  // An agent on the real clock takes "Friday" or "6 May" for another day than the scenario means.
  if ((scenario.now ?? now) && !setsClock && DATE.test(JSON.stringify([goal, constraints, scenario.expect]))) {
    const message =
      'This scenario checks a date on a frozen clock, but the agent is not told the time. Put {now} in its system prompt or its request.';
    problems.push({ path: ['goal'], message });
  }
  return problems;
}
