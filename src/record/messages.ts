import { describeLine } from '../scenario/script.ts';
import { describeParts, type Part } from './parts.ts';
import type { RecordEvent, ToolEvent } from './record.ts';
import { type AgentEvent, isAgentCall, type UserAct, type UserEvent } from './record.ts';

/** What both sides can see of a conversation. */
export interface Message {
  readonly role: 'user' | 'assistant';
  readonly content: string;
}

/** A message as the user's side has it. */
export interface ShownMessage extends Message {
  readonly parts?: readonly Part[];
  /** From 2, in a later visit. */
  readonly visit?: number;
}

export type ChatMessage =
  | { role: 'system' | 'user' | 'assistant'; content: string }
  | { role: 'assistant'; content: null; tool_calls: [ChatToolCall] }
  | { role: 'tool'; tool_call_id: string; name: string; content: string };

interface ChatToolCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

/** What a transcript shows beside a message's text. */
export function describeMessage(event: UserEvent | AgentEvent): string[] {
  const { visit, parts } = event;
  const notes = [parts && describeParts(parts)];
  if (event.type === 'user')
    notes.push(
      visit === undefined ? '' : `visit ${visit}`,
      event.line && describeLine(event.line),
      event.act && describeAct(event.act),
      event.error && `against its brief: ${event.error}`,
      event.act?.kind === 'leave' ? '' : event.leaving && 'leaving',
    );
  return notes.flatMap((note) => note || []);
}

const ACTS: Record<UserAct['kind'], string> = {
  pursue: 'states its goal',
  inform: 'answers',
  cannot_tell: 'cannot tell',
  choose: 'chooses',
  accept: 'accepts',
  correct: 'corrects',
  decline: 'declines',
  wait: 'waits',
  leave: 'leaving',
  improvise: 'follows its directions',
};

function describeAct({ kind, facts = [], values = {} }: UserAct): string {
  const names = [...facts, ...Object.keys(values)].join(', ');
  return names ? `${ACTS[kind]}: ${names}` : ACTS[kind];
}

/** What the agent gets of a user's message: for a button, its value. */
export function textSent({ text, parts }: Pick<UserEvent, 'text' | 'parts'>): string {
  const pressed = parts?.find((part) => part.type === 'press');
  return pressed ? (pressed.value ?? pressed.text) : text;
}

/** What a tool gave back, as text. */
export function resultText({ result = null, error }: Pick<ToolEvent, 'result' | 'error'>): string {
  if (error !== undefined) return JSON.stringify({ error });
  return typeof result === 'string' ? result : JSON.stringify(result);
}

/** What the agent saw, in OpenAI's chat shape. Call ids are counted, so the same conversation always gives the same messages. */
export function toChatMessages(events: readonly RecordEvent[]): ChatMessage[] {
  let calls = 0;
  return events.flatMap((event): ChatMessage[] => {
    if (event.type === 'user') return [{ role: 'user', content: textSent(event) }];
    if (event.type === 'agent') return [{ role: 'assistant', content: event.text }];
    if (!isAgentCall(event)) return [];
    const id = `call_${++calls}`;
    const call: ChatToolCall = {
      id,
      type: 'function',
      function: { name: event.name, arguments: JSON.stringify(event.args) },
    };
    return [
      { role: 'assistant', content: null, tool_calls: [call] },
      { role: 'tool', tool_call_id: id, name: event.name, content: resultText(event) },
    ];
  });
}
