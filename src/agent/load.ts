import { importFunction } from '../config/reference.ts';
import type { Tools } from '../tools/tool.ts';
import { InputError } from '../util/errors.ts';
import { type Agent, runTurns, type System } from './agent.ts';
import type { Case } from './case.ts';
import { ADAPTERS, type SystemConfig } from './config.ts';
import { withOwnTools } from './own-tools.ts';

export interface AgentContext {
  root: string;
  tools: Tools;
  onWarning?(message: string): void;
}

export function agentSystem(agent: Agent, config: SystemConfig, tools: Tools = {}): System {
  return withOwnTools({ talk: (current) => runTurns(current, agent, { speaksFirst: config.speaks_first }) }, tools);
}

export async function loadSystem(config: SystemConfig, context: AgentContext): Promise<System> {
  const { root, tools } = context;
  const { agent, callable, http, model } = config;
  if (agent) return agentSystem(await importFunction<Agent>(agent, root), config, tools);
  if (callable) return withOwnTools({ talk: await importFunction<(current: Case) => unknown>(callable, root) }, tools);
  if (http) return withOwnTools((await import('./http/http-agent.ts')).httpSystem(http, config, tools), tools);
  if (model) return (await import('./model-agent.ts')).modelSystem(model, config, context);
  throw new InputError(`Say how the agent is reached, with one of: ${ADAPTERS.join(', ')}.`);
}
