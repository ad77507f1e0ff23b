import { isObject } from '../../base/json.ts';
import { valueAt } from '../path.ts';
import type { StreamEvent } from './events.ts';
import type { ReplyConfig } from './reply.ts';
import { NOT_RUN, textIn, toolCallsIn } from './shapes.ts';

const SPEECH = /delta|token|chunk|text|content|answer|reply|message|response/i;
const ASIDE =
  /reason|think|tool|function|input|argument|start|stop|done|complete|end$|finish|final|status|created|added|progress/i;
const SUMMARY = /done|complete|end$|final|result/i;

/** The pieces of the answer, joined. Undefined when no event has any. */
export function streamedText(events: readonly StreamEvent[], config: ReplyConfig): string | undefined {
  const { reply, reply_event: wanted, separator = '' } = config;
  const textOf = ({ data }: StreamEvent): string | undefined => textIn(reply ? valueAt(data, reply) : data, '');
  const isSpeech = ({ kind, name }: StreamEvent): boolean =>
    wanted ? kind === wanted || name === wanted : (Boolean(reply) || SPEECH.test(kind)) && !ASIDE.test(kind);

  const pieces: string[] = [];
  for (const event of events) {
    // The AI SDK starts a new text after each step.
    if (event.kind === 'text-start' && pieces.length > 0) pieces.push('\n\n');
    const piece = isSpeech(event) ? textOf(event) : undefined;
    if (piece) pieces.push(piece);
  }
  if (pieces.length === 0) {
    const summaries = wanted ? [] : events.filter(({ kind, data }) => SUMMARY.test(kind) && isObject(data));
    return summaries.map(textOf).findLast(Boolean);
  }
  // Some servers end with the whole answer again, and some send all of it so far in every event.
  const last = pieces.at(-1);
  const isCumulative = pieces.every((piece, index) => piece.startsWith(pieces[index - 1] ?? '')) && last !== pieces[0];
  if (pieces.length > 2 && (isCumulative || last === pieces.slice(0, -1).join(separator))) return last;
  return pieces.join(separator);
}

/** Calls that events list, and those of the AI SDK's message stream, whose input and output come apart. */
export function streamedToolCalls(events: readonly StreamEvent[]): unknown[] {
  const calls = new Map<unknown, unknown>();
  for (const { kind, data } of events) {
    if (!isObject(data)) continue;
    const { toolCallId: id, toolName, input, output, errorText } = data;
    const earlier = calls.get(id);
    if (kind === 'tool-input-available' || kind === 'tool-input-error') {
      calls.set(id, { name: toolName, input, error: errorText ?? NOT_RUN });
    } else if (kind === 'tool-output-available' || kind === 'tool-output-error') {
      if (isObject(earlier)) calls.set(id, { ...earlier, output, error: errorText });
    } else {
      for (const call of kind === 'tool_call' ? [data] : toolCallsIn(data)) calls.set(Symbol(), call);
    }
  }
  return [...calls.values()];
}
