import type { ScenarioProblem } from '../scenario/problems.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { suggest } from '../util/suggest.ts';
import type { ProjectFeatures } from './problems.ts';
import { toolsNamed } from './tools-named.ts';

/** The user's tools have to exist, and no goal or check on the agent's calls could ever see one of them. */
export function userToolProblems(scenario: Scenario, { tools, checkers }: ProjectFeatures): ScenarioProblem[] {
  const { user_tools: names } = scenario;
  if (!names) return [];
  const unknown = names
    .filter((name) => !tools?.includes(name))
    .map((name) => ({
      path: ['user_tools'],
      message: `There is no tool "${name}". ${tools ? suggest(name, tools) : 'Declare it in a module, and name that under tools in the project file.'}`,
    }));
  const credited = toolsNamed(scenario, checkers)
    .filter(({ tool }) => names.includes(tool))
    .map(({ path, tool }) => ({
      path,
      message:
        path[0] === 'faults'
          ? `${tool} is the user's tool, and faults reach only the agent's calls. Have the tool fail by itself, on a value in the scenario's state.`
          : `${tool} is the user's tool, and only the agent's calls count here. Check the state that it changes, or read userCalls in a checker of your own.`,
    }));
  return [...unknown, ...credited];
}
