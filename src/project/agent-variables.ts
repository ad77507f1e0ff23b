import type { Document } from '../config/document.ts';
import { stringifySafely } from '../redact/secrets.ts';
import { digestText } from '../util/digest.ts';
import { isObject } from '../util/json.ts';
import { withVariables } from './environment.ts';
import type { Identity } from './sources.ts';

/** By its path in the agent's entry. Where a model is served, and how patiently it is called, selects no version. */
const NO_PART_OF_AGENT =
  /^(?:name|versions|simulated_user|timeout_seconds|model\.(?!(?:provider|model|temperature|top_p|seed|max_tokens|thinking|extra_body|max_steps|system_prompt\w*)\b)\w+)(?:\.|$)/;

export function withAgentVariables(agent: Identity, written: Document | undefined, name: string): Identity {
  const variables = written ? agentVariables(written, name) : {};
  return Object.keys(variables).length > 0 ? { ...agent, sources: { ...agent.sources, variables } } : agent;
}

/** The digest of each of the agent's settings that takes a variable, by its path. One that cannot be filled is left out. */
export function agentVariables(written: Document, name: string): Record<string, string> {
  const digests: Record<string, string> = {};
  function visit(before: unknown, after: unknown, path: string[]): void {
    if (NO_PART_OF_AGENT.test(path.join('.'))) return;
    if (typeof before === 'object' && before !== null) {
      for (const [key, item] of Object.entries(before)) visit(item, Object(after)[key], [...path, key]);
    } else if (typeof after === 'string' && before !== after && !after.includes('${')) {
      digests[['system', ...path].join('.')] = digestText(stringifySafely({ [path.at(-1) ?? '']: after }));
    }
  }
  const [before, after] = [written, withVariables(written, [])].map(({ value }) =>
    isObject(value) && isObject(value.system) ? value.system : {},
  );
  visit(before, after, []);
  visit(Object(before?.versions)[name], Object(after?.versions)[name], []);
  return digests;
}
