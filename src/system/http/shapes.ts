import { isObject } from '../../base/json.ts';
import { valueAt } from '../path.ts';

// Where agents usually put things in their responses.

/** The surest first: `message` is often a status, and `text` sometimes the user's own. */
const TEXT_KEYS =
  'reply answer response output_text output choices delta token text content completion messages message data result'.split(
    ' ',
  );
const FROM_USER = ['user', 'human'];
const NOT_SPOKEN = /^(?:user|human|system|developer)$|tool|function|reasoning|thinking/;

export const NOT_RUN = 'The call has no result, so it did not run.';

/** The answer in a response, a message or a list of messages. */
export function textIn(value: unknown, separator = '\n\n'): string | undefined {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) {
    const texts = sinceUser(value).flatMap((item) => textIn(item, separator) ?? []);
    return texts.length > 0 ? texts.filter(Boolean).join(separator) : undefined;
  }
  if (!isObject(value) || NOT_SPOKEN.test(speakerOf(value))) return undefined;
  for (const key of TEXT_KEYS) {
    const text = textIn(value[key], separator);
    if (text !== undefined) return text;
  }
  return undefined;
}

/** The calls that a response lists, or that its chat messages show. */
export function toolCallsIn(body: unknown): unknown[] {
  const listed = valueAt(body, 'tool_calls') ?? valueAt(body, 'toolCalls');
  if (listed) return [listed].flat();
  const all = Array.isArray(body) ? body : valueAt(body, 'messages');
  const messages = Array.isArray(all) ? sinceUser(all).filter(isObject) : [];
  const results = new Map(messages.map((message) => [message.tool_call_id, message]));
  return messages
    .flatMap(({ tool_calls }) => (Array.isArray(tool_calls) ? tool_calls.filter(isObject) : []))
    .map((call) => {
      const answer = call.id === undefined ? undefined : results.get(call.id);
      if (!answer) return 'result' in call ? call : { error: NOT_RUN, ...call };
      return { ...call, [answer.status === 'error' ? 'error' : 'result']: answer.content };
    });
}

/** Some agents send the whole thread back. */
function sinceUser(messages: unknown[]): unknown[] {
  return messages.slice(messages.findLastIndex((item) => isObject(item) && FROM_USER.includes(speakerOf(item))) + 1);
}

function speakerOf({ role, sender, type }: Record<string, unknown>): string {
  return String(role ?? sender ?? type ?? '').toLowerCase();
}
