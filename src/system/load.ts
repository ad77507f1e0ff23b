import { digest } from '../base/digest.ts';
import { InputError } from '../base/errors.ts';
import type { Case } from '../conversation/case.ts';
import { importFunction, resolveReference } from '../input/reference.ts';
import { sourceDigest } from '../input/source-digest.ts';
import { modelIdentity } from '../model/config.ts';
import type { Tools } from '../world/tool.ts';
import { ADAPTERS, type SystemConfig } from './config.ts';
import { type Agent, converse, type System } from './system.ts';
import { systemPromptOf } from './system-prompt.ts';

export interface SystemSurroundings {
  root: string;
  tools: Tools;
  onWarning?(message: string): void;
}

export function agentSystem(agent: Agent, config: SystemConfig): System {
  return { talk: (current) => converse(current, agent, { speaksFirst: config.speaks_first }) };
}

export async function loadSystem(config: SystemConfig, surroundings: SystemSurroundings): Promise<System> {
  const { root } = surroundings;
  if (config.model) return (await import('./model-agent.ts')).modelSystem(config.model, config, surroundings);
  if (config.agent) return agentSystem(await importFunction<Agent>(config.agent, root), config);
  if (config.callable) return { talk: await importFunction<(current: Case) => unknown>(config.callable, root) };
  throw new InputError(`Say how the agent is reached, with one of: ${ADAPTERS.join(', ')}.`);
}

/** Changes when the agent may have, as far as its settings and source files show. */
export function systemDigest(config: SystemConfig, root: string): string {
  const { name: _name, timeout_seconds: _timeout, model, ...settings } = config;
  if (model) return digest([settings, modelIdentity(model), model.max_steps, systemPromptOf(model, root)]);
  const reference = config.agent ?? config.callable;
  return digest([settings, reference && sourceDigest([resolveReference(reference, root).file])]);
}
