import { suggest } from '../util/suggest.ts';
import { type Call, valuesOf } from './calls.ts';
import type { History } from './history.ts';
import { own } from './match.ts';
import { fitsName, likelyMeant } from './names.ts';

/** A tool that a goal or a check names, with the arguments that it names of it. */
export interface ToolUse {
  tool: string;
  arguments: string[];
  /** The scenario means the agent to call it. */
  isExpected?: boolean;
  /** The scenario means it to go uncalled. */
  isForbidden?: boolean;
}

const DECLARE = "If it is one of the agent's own tools, list it under agent_tools in the project file.";

/** Why the calls may not fit what names them: the agent used a tool or a field that is spelt almost alike, or its calls cannot be seen. */
export function misspeltName({ tool, arguments: fields }: ToolUse, history: History): string | undefined {
  const { calls, rules } = history;
  const made = calls.filter(({ name }) => fitsName(tool, name));
  if (made.length === 0) {
    const meant = isDeclared(tool, history)
      ? undefined
      : likelyMeant(tool, [...new Set(calls.map(({ name }) => name))]);
    if (!meant) return neverOffered(tool, history);
    return `the agent called ${meant}, and no tool is known as ${tool}. Correct the name. ${DECLARE}`;
  }
  const known = [...made.flatMap(fieldNames), ...(own(rules.tools ?? {}, tool)?.parameters ?? [])];
  const field = fields.find((name) => likelyMeant(name, known));
  return field && unknownField(tool, field, known);
}

/**
 * Why it proves nothing that no such call was made: the tool or the field may not exist. A project's tools are assumed
 * to be all that there are, unless the agent has called one of its own.
 */
export function unprovenAbsence(use: ToolUse, history: History): string | undefined {
  const { tool, arguments: fields } = use;
  const declared = history.rules.tools ?? {};
  const made = history.calls.filter(({ name }) => fitsName(tool, name));
  const misspelt = misspeltName(use, history);
  if (misspelt) return misspelt;
  if (made.length > 0) {
    const { parameters } = own(declared, tool) ?? {};
    const succeeded = made.filter(({ error }) => error === undefined);
    const known = [...(parameters ?? []), ...succeeded.flatMap(fieldNames)];
    const field = parameters && succeeded.length > 0 ? fields.find((name) => !known.includes(name)) : undefined;
    return field && unknownField(tool, field, known);
  }
  const names = Object.keys(declared);
  if (names.length === 0 || isDeclared(tool, history) || history.calls.some(({ name }) => !names.includes(name))) {
    return undefined;
  }
  return `the project has no tool ${tool}. ${suggest(tool, names)} ${DECLARE}`;
}

/** Why the tool may have run unseen, behind a model client that goes round the proxy. */
function neverOffered(tool: string, { input: { tools_offered: offered }, calls, rules }: History): string | undefined {
  if (!offered) return undefined;
  const served = Object.entries(rules.tools ?? {}).flatMap(([name, { isAgentsOwn }]) => (isAgentsOwn ? [] : name));
  if ([...offered, ...served].some((name) => fitsName(tool, name))) return undefined;
  // Any call of its own may have run a sub-agent. Without one, an agent that is seen to have tools has not reached for them.
  if (offered.length > 0 && !calls.some(({ source }) => source === 'reported')) return undefined;
  return `no request through system.model_proxy offered the model ${tool} in this conversation, so it may be behind a client with an address of its own. Check the name, and look for such a client. If there is none, set model_proxy.sees_all: true.`;
}

function unknownField(tool: string, field: string, known: string[]): string {
  return `${tool} has no "${field}" in its arguments or result. ${suggest(field, known)}`;
}

function isDeclared(tool: string, { rules }: History): boolean {
  return Object.keys(rules.tools ?? {}).some((name) => fitsName(tool, name));
}

function fieldNames(call: Call): string[] {
  return Object.keys(valuesOf(call));
}
