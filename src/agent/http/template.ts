import { asText } from '../values.ts';

export type LookUp = (name: string) => unknown;

const NAME = String.raw`\p{L}[\p{L}\p{N}_.-]*`;
/** Other tools write {{message}}, which would otherwise be sent with a pair of braces around it. */
const PLACEHOLDER = new RegExp(String.raw`\{\{ ?(${NAME}) ?\}\}|\{(${NAME})\}`, 'gu');
const WHOLE = new RegExp(`^(?:${PLACEHOLDER.source})$`, 'u');
const KNOWN = /^(?:messages?|conversation_id|now|mcp_url|(?:context|options|open)(?:\..+)?)$/;

export const PLACEHOLDER_NAMES = [
  'message',
  'messages',
  'conversation_id',
  'context',
  'options',
  'now',
  'mcp_url',
  'open',
];

export function isKnownName(name: string): boolean {
  return KNOWN.test(name);
}

export function namesIn(template: unknown): string[] {
  if (typeof template === 'string') return Array.from(template.matchAll(PLACEHOLDER), ([, a, b]) => a ?? b ?? '');
  return typeof template === 'object' && template !== null ? Object.values(template).flatMap(namesIn) : [];
}

/** Fills in one pass, so that braces in a value stay text. */
export function fillText(template: string, lookUp: LookUp, encode = (text: string): string => text): string {
  return template.replace(PLACEHOLDER, (_, a?: string, b?: string) => encode(asText(lookUp(a ?? b ?? ''))));
}

/** A value that is only a placeholder keeps its type, so `{messages}` is a list. */
export function compileJson(template: unknown): (lookUp: LookUp) => unknown {
  const whole = typeof template === 'string' && WHOLE.exec(template)?.slice(1).find(Boolean);
  if (whole) return (lookUp) => lookUp(whole);
  if (namesIn(template).length === 0) return () => template;
  if (typeof template === 'string') return (lookUp) => fillText(template, lookUp);
  const parts = Object.entries(Object(template)).map(([key, item]) => [key, compileJson(item)] as const);
  if (Array.isArray(template)) return (lookUp) => parts.map(([, fill]) => fill(lookUp));
  return (lookUp) => Object.fromEntries(parts.map(([key, fill]) => [key, fill(lookUp)]));
}
