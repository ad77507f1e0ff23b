import { fitsName } from '../check/names.ts';
import { delayOf, type ToolFault } from '../scenario/faults.ts';
import type { Tools } from '../tools/tool.ts';
import type { AgentAdapter } from './adapter.ts';
import { codeTimeoutSeconds, readCapabilities, readRemote, type SystemConfig } from './config.ts';

/** Why a fault could not reach this agent. `given` is an adapter that takes the place of the settings' one. */
export function whyUnfaultable(
  fault: ToolFault,
  system: SystemConfig,
  tools: Tools,
  given?: AgentAdapter,
): string | undefined {
  const { getsTools, timesSteps } = readCapabilities(system, undefined, given);
  const isDeclared = Object.keys(tools).some((name) => fitsName(fault.tool, name));
  // Only an agent in this process can pass its own tools through `wrapTools`.
  if (!getsTools || (!isDeclared && !given && readRemote(system))) {
    const serve = getsTools ? '' : ', and serve it to the agent with mcp: true';
    return `${system.name} runs ${fault.tool} itself, out of Sparring's reach. Have the tool in the project's tools${serve}`;
  }
  const needed = Math.ceil(delayOf(fault) / 500);
  if (!timesSteps || needed <= codeTimeoutSeconds(system)) return undefined;
  return `${system.name} gives each tool call a time limit, which a delay must not use up. Set system.timeout_seconds to ${needed} or more`;
}
