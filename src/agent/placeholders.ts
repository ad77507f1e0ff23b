import { Fault } from '../util/fault.ts';
import { valueAt } from '../util/json-path.ts';
import { fillKnown, placeholdersIn } from '../util/template.ts';
import type { AdapterHost, SessionStart } from './adapter.ts';

/** What `{now}`, `{context.…}` and `{options.…}` stand for. A missing one is more often a typo than meant. */
export function placeholderValue(
  { scenario, now, context, options }: Pick<SessionStart, 'scenario' | 'now' | 'context'> & { options?: unknown },
  name: string,
): unknown {
  const value = valueAt({ now, context, options }, name);
  if (value !== undefined) return value;
  const message = `The agent uses {${name}}, which has no value in the scenario ${scenario}. Give it one, or null for none.`;
  throw new Fault('infrastructure_error', message, { halts: 'bad_input' });
}

/** What a placeholder stands for in the request of a turn. */
export function turnValue(start: SessionStart, host: AdapterHost, message: string, name: string): unknown {
  if (name === 'message') return message;
  if (name === 'messages') return host.messages();
  if (name === 'conversation_id') return start.conversationId;
  return name === 'mcp_url' ? host.mcpUrl : placeholderValue(start, name);
}

export function toText(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export type LookUp = (name: string) => unknown;

/** Other tools write {{message}}, which would otherwise be sent with a pair of braces around it. */
const DOUBLE_BRACES = /\{\{ ?(\p{L}[\p{L}\p{N}_.-]*) ?\}\}/gu;

export function namesIn(template: unknown): string[] {
  if (typeof template === 'string') return placeholdersIn(withSingleBraces(template)).filter(isName);
  return typeof template === 'object' && template !== null ? Object.values(template).flatMap(namesIn) : [];
}

/** Fills in one pass, so that braces in a value stay text. */
export function fillText(template: string, lookUp: LookUp, encode = (text: string): string => text): string {
  return fillKnown(withSingleBraces(template), (name) => (isName(name) ? encode(toText(lookUp(name))) : undefined));
}

/** A value that is only a placeholder keeps its type, so `{messages}` is a list. */
export function compileJson(template: unknown): (lookUp: LookUp) => unknown {
  const [name] = namesIn(template);
  if (name === undefined) return () => template;
  if (typeof template === 'string' && withSingleBraces(template) === `{${name}}`) return (lookUp) => lookUp(name);
  if (typeof template === 'string') return (lookUp) => fillText(template, lookUp);
  const parts = Object.entries(Object(template)).map(([key, item]) => [key, compileJson(item)] as const);
  if (Array.isArray(template)) return (lookUp) => parts.map(([, fill]) => fill(lookUp));
  return (lookUp) => Object.fromEntries(parts.map(([key, fill]) => [key, fill(lookUp)]));
}

function withSingleBraces(template: string): string {
  return template.replace(DOUBLE_BRACES, '{$1}');
}

/** In a request, `{3}` is text. */
function isName(name: string): boolean {
  return /^\p{L}/u.test(name);
}
