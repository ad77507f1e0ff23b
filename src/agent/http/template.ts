import { fillKnown, placeholdersIn } from '../../util/template.ts';
import { toText } from '../values.ts';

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
