import { isObject } from '../../util/json.ts';

// Where agents usually put their words in a response.

/** The surest first: `message` is often a status, and `text` sometimes the user's own. */
const TEXT_KEYS =
  'reply answer response output_text output choices delta token text content parts completion messages message data result candidates'.split(
    ' ',
  );
/** Each object in these is another try at the same answer. Plain strings there are options for the user. */
const ALTERNATIVES = ['choices', 'candidates'];
const FROM_USER = ['user', 'human'];
const NOT_SPOKEN =
  /^(?:user|human|system|developer|data|analysis|compaction|program(?:_output)?|sources?|citations?|debug|log)$|^(?:data-|source-|mcp_)|_call(?:_output)?$|tool|function|reasoning|think|thought/;
const RICH_KEYS =
  'buttons quick_replies quickReplies suggestedActions attachment attachments card cards carousel image custom blocks richContent reply_markup inlineData'.split(
    ' ',
  );
const RICH_TYPE = /^(?:buttons?|cards?|carousel|image|file|option|quick_?repl(?:y|ies)|interactive)$/i;

/** The answer in a response, a message or a list of messages. */
export function textIn(value: unknown, separator = '\n\n'): string | undefined {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) {
    const texts = sinceUser(value).flatMap((item) => textIn(item, separator) ?? []);
    return texts.length > 0 ? texts.filter(Boolean).join(separator) : undefined;
  }
  if (!isObject(value) || !isSpoken(value)) return undefined;
  if (typeof value.refusal === 'string' && value.refusal) return value.refusal;
  for (const key of TEXT_KEYS) {
    const inner = value[key];
    const text = textIn(Array.isArray(inner) && ALTERNATIVES.includes(key) ? inner.find(isObject) : inner, separator);
    if (text !== undefined) return text;
  }
  return undefined;
}

/** False for reasoning, tool traffic, data and the words of others. */
export function isSpoken({ role, sender, type, kind, channel, thought }: Record<string, unknown>): boolean {
  const labels = [role, sender, type, kind, channel];
  return thought !== true && !labels.some((label) => typeof label === 'string' && NOT_SPOKEN.test(label.toLowerCase()));
}

/** An app's own `candidates`, such as people or search results, have none of these fields. */
export function isGemini({ candidates }: Record<string, unknown>): boolean {
  return Array.isArray(candidates) && candidates.some((one) => one?.content?.parts || one?.finishReason);
}

export function isOllama({ model, done }: Record<string, unknown>): boolean {
  return typeof model === 'string' && typeof done === 'boolean';
}

/** The name of something that the user would see besides text, such as buttons. */
export function richPartIn(value: unknown): string | undefined {
  if (Array.isArray(value)) return sinceUser(value).map(richPartIn).find(Boolean);
  if (!isObject(value) || !isSpoken(value)) return undefined;
  if (typeof value.type === 'string' && RICH_TYPE.test(value.type)) return value.type;
  let inside: string | undefined;
  for (const key in value) {
    const inner = value[key];
    if (!inner) continue;
    if (RICH_KEYS.includes(key) && Object.keys(inner).length > 0) return key;
    if (typeof inner === 'object' && TEXT_KEYS.includes(key)) inside ??= richPartIn(inner);
  }
  return inside;
}

/** Some agents send the whole thread back. */
export function sinceUser(messages: unknown[]): unknown[] {
  return messages.slice(messages.findLastIndex(isFromUser) + 1);
}

/** Anthropic and Gemini give tools' results the user's role. */
function isFromUser(message: unknown): boolean {
  if (!isObject(message)) return false;
  const { role, sender, type, content, parts = content } = message;
  if (!FROM_USER.includes(String(role ?? sender ?? type).toLowerCase())) return false;
  return !Array.isArray(parts) || !parts.some((part) => part?.type === 'tool_result' || part?.functionResponse);
}
