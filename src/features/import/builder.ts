import type { Ending } from '../../record/ending.ts';
import { asNoResult, codeFromText } from '../../record/no-result.ts';
import { type ConversationRecord, isAgentCall, type RecordEvent, type ToolEvent } from '../../record/record.ts';
import { failureIn } from '../../record/tool-failure.ts';
import type { LoggedOutcome } from '../../wire/items.ts';
import type { LogPosition, PlacedItem } from './logged.ts';

const STOP_MARKER = /###(?:STOP|TRANSFER|OUT-OF-SCOPE)###/;

type Built = Pick<ConversationRecord, 'system_prompt' | 'events' | 'ending'>;

/** Turns the items of any format into a record's events. `skip` is called for each item that a record has no place for. */
export function buildEvents(items: readonly PlacedItem[], skip: (reason: string, place?: LogPosition) => void): Built {
  const events: RecordEvent[] = [];
  const prompts = new Set<string>();
  const open = new OpenCalls<ToolEvent>();
  const unanswered = new Set<ToolEvent>();
  let turn = 0;
  for (const item of items) {
    if (item.kind === 'user') events.push({ type: 'user', turn: ++turn, text: item.text, source: 'logged' });
    else if (item.kind === 'agent')
      events.push({ type: 'agent', turn, text: item.text, ...(item.parts && { parts: item.parts }) });
    else if (item.kind === 'system') prompts.add(item.text);
    else if (item.kind === 'omitted') skip(item.reason, item.place);
    else if (item.kind === 'call') {
      const { id, name, args, by = 'agent' } = item;
      const event: ToolEvent = { type: 'tool', turn, by, id, name, args, source: 'reported' };
      if (item.outcome) settle(event, item.outcome);
      else if (!item.hasRun) unanswered.add(event);
      events.push(event);
      open.add(item, event, events.at(-2)?.type !== 'tool');
    } else if (item.kind === 'result') {
      const event = open.take(item);
      if (event) settle(event, item);
      else skip('tool result without a call');
    }
  }
  for (const event of unanswered) if (event.result === undefined && !event.error) event.outcome_unknown = true;
  const ending =
    takeStopMarker(events) ??
    (events.findLast((event) => event.type !== 'tool' || isAgentCall(event))?.type === 'agent'
      ? 'user_left'
      : 'unanswered');
  return { system_prompt: [...prompts].join('\n\n') || undefined, events, ending };
}

function settle(event: ToolEvent, { value, failed }: LoggedOutcome): void {
  const noResult = asNoResult(value);
  const code = noResult?.no_result ?? codeFromText(value);
  // A later outcome replaces an earlier one.
  if (code || event.no_result) event.no_result = code;
  // A structured result is kept whole, and read by the same rule when it is scored.
  const saysError = typeof value === 'string' && failureIn(value, event) !== undefined;
  if (failed || saysError || event.error !== undefined) {
    event.error =
      noResult?.error ??
      ((typeof value === 'string' || value === null ? value : JSON.stringify(value)) || 'The call failed.');
    event.result &&= undefined;
  } else event.result = value;
}

/** A marker in the last message says who ended the conversation, and is no part of what they said. */
function takeStopMarker(events: RecordEvent[]): Ending | undefined {
  const last = events.at(-1);
  if ((last?.type !== 'user' && last?.type !== 'agent') || !STOP_MARKER.test(last.text)) return undefined;
  last.text = last.text.split(STOP_MARKER).join('').trim();
  if (last.text === '') events.pop();
  else if (last.type === 'user') last.leaving = true;
  return last.type === 'user' ? 'user_left' : 'agent_ended';
}

interface Label {
  id?: string;
  name?: string;
}

interface Waiting<Call> extends Label {
  call: Call;
  batch: number;
}

/** A call that is still unanswered after this many others stays so, which keeps pairing linear. */
const MAX_WAITING = 1000;

/** Tool calls that wait for their results. Logs reuse ids, leave them out, or give the two sides different ones. */
export class OpenCalls<Call> {
  readonly #waiting: Waiting<Call>[] = [];
  #batch = 0;
  #answered = false;

  /** Calls that are made side by side form a batch. */
  add({ id, name }: Label, call: Call, startsBatch = false): void {
    if (startsBatch || this.#answered) this.#batch++;
    this.#answered = false;
    if (this.#waiting.push({ id, name, call, batch: this.#batch }) > MAX_WAITING) this.#waiting.shift();
  }

  /** The call that a result answers: by id, else by the tool's name, else by order within the latest batch. */
  take({ id, name }: Label): Call | undefined {
    this.#answered = true;
    const byId = id === undefined ? undefined : this.#takeWhere((waiting) => waiting.id === id);
    if (byId !== undefined) return byId;
    return this.#takeWhere((waiting) => (name === undefined ? waiting.batch === this.#batch : waiting.name === name));
  }

  /** The earliest match in the latest batch that has one. */
  #takeWhere(matches: (waiting: Waiting<Call>) => boolean): Call | undefined {
    const latest = this.#waiting.findLast(matches);
    if (!latest) return undefined;
    const index = this.#waiting.findIndex((waiting) => waiting.batch === latest.batch && matches(waiting));
    return this.#waiting.splice(index, 1)[0]?.call;
  }
}
