import type { Ending } from '../../record/ending.ts';
import type { ConversationRecord, RecordEvent, ToolEvent } from '../../record/record.ts';
import { failureIn } from '../../record/tool-failure.ts';
import type { Item, LoggedOutcome } from '../../wire/items.ts';
import { OpenCalls } from './open-calls.ts';

const STOP_MARKER = /###(?:STOP|TRANSFER|OUT-OF-SCOPE)###/;

type Built = Pick<ConversationRecord, 'system_prompt' | 'events' | 'ending'>;

/** Turns the items of any format into a record's events. `skip` is called for each item that a record has no place for. */
export function buildEvents(items: readonly Item[], skip: (reason: string) => void): Built {
  const events: RecordEvent[] = [];
  const prompts = new Set<string>();
  const open = new OpenCalls<ToolEvent>();
  let turn = 0;
  for (const item of items) {
    if (item.kind === 'user') events.push({ type: 'user', turn: ++turn, text: item.text, source: 'logged' });
    else if (item.kind === 'agent') events.push({ type: 'agent', turn, text: item.text });
    else if (item.kind === 'system') prompts.add(item.text);
    else if (item.kind === 'omitted') skip(item.reason);
    else if (item.kind === 'call') {
      const event: ToolEvent = {
        type: 'tool',
        turn,
        by: 'agent',
        id: item.id,
        name: item.name,
        args: item.args,
        source: 'reported',
      };
      if (item.outcome) settle(event, item.outcome);
      events.push(event);
      open.add(item, event, events.at(-2)?.type !== 'tool');
    } else if (item.kind === 'result') {
      const event = open.take(item);
      if (event) settle(event, item);
      else skip('tool result without a call');
    }
  }
  const ending = takeStopMarker(events) ?? (events.at(-1)?.type === 'agent' ? 'user_left' : 'unanswered');
  return { system_prompt: [...prompts].join('\n\n') || undefined, events, ending };
}

function settle(event: ToolEvent, { value, failed }: LoggedOutcome): void {
  // A structured result is kept whole, and read by the same rule when it is scored.
  const saysError = typeof value === 'string' && failureIn(value, event) !== undefined;
  if (failed || saysError || event.error !== undefined) {
    event.error = (typeof value === 'string' || value === null ? value : JSON.stringify(value)) || 'The call failed.';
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
