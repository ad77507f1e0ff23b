// The user's and the agent's messages, with all that the record says about them.
import type { JSX } from 'preact';
import { duration } from '../../../format/numbers.ts';
import { describeMessage, textSent } from '../../../record/messages.ts';
import { partsText, partText } from '../../../record/part-text.ts';
import type { MessageButton, Part } from '../../../record/parts.ts';
import type { AgentEvent, AgentRequest, UserEvent } from '../../../record/record.ts';
import { Highlighted } from './highlighted.tsx';
import { MessageText } from './message-text.tsx';

const SOURCES: Record<UserEvent['source'], string> = {
  scripted: 'Scripted',
  replayed: 'Replayed',
  generated: 'Generated',
  rule: 'By rule',
  logged: 'Logged',
  person: 'In a chat',
};

const READINGS: Record<AgentRequest, string> = {
  open: 'an open question',
  detail: 'a request for a detail',
  choice: 'a choice',
  approval: 'a request for approval',
  extra: 'an extra offer',
  done: 'that it is done',
  refusal: 'a refusal',
  farewell: 'a farewell',
  none: 'no question',
  unclear: 'an unclear question',
};

/** A review's finding is left to the transcript, which gives it a line of its own. */
export function UserMessage({ event }: { event: UserEvent }): JSX.Element {
  const { source, act, text } = event;
  const sent = textSent(event);
  // A user that speaks first has `open` too, though it has read nothing.
  const request = act?.kind === 'pursue' && act.request === 'open' ? undefined : act?.request;
  const notes = [
    SOURCES[source],
    request && `read ${READINGS[request]}`,
    ...describeMessage({ ...event, error: undefined }),
    sent !== text && `sent as ${sent}`,
  ];
  return <Bubble speaker="user" text={text} note={notes.filter(Boolean).join(' · ')} />;
}

export function AgentMessage({ event }: { event: AgentEvent }): JSX.Element {
  const { text, parts = [], ms, replayed } = event;
  // Checks go by the text, so the parts stand in for it only where they say the same.
  const isDrawn = parts.length > 0 && parts.every(({ type }) => type !== 'silence') && partsText(parts) === text;
  const notes = [...(isDrawn ? [] : describeMessage(event)), ms !== undefined && duration(ms), replayed && 'replayed'];
  const note = notes.filter(Boolean).join(' · ');
  return <Bubble speaker="agent" text={text} parts={isDrawn ? parts : undefined} note={note} />;
}

interface BubbleProps {
  speaker: 'user' | 'agent';
  note?: string;
  text: string;
  /** Drawn in place of the text. */
  parts?: Part[];
}

export function Bubble({ speaker, note, text, parts }: BubbleProps): JSX.Element {
  return (
    <div class={`message ${speaker}`}>
      <span class="visually-hidden">{speaker}: </span>
      {parts?.map((part, index) => <MessagePart key={index} part={part} />) ?? (
        <MessageText key={text} text={text} isMarkdown={speaker === 'agent'} />
      )}
      {note && <span class="origin small">{note}</span>}
    </div>
  );
}

function MessagePart({ part }: { part: Part }): JSX.Element {
  const text = part.type === 'buttons' ? '' : partText(part.type === 'card' ? { ...part, buttons: [] } : part);
  const buttons = ('buttons' in part && part.buttons) || [];
  return (
    <div class={`part of-${part.type}`}>
      {text && <MessageText key={text} text={text} isMarkdown={part.type !== 'data'} />}
      {buttons.length > 0 && <Buttons buttons={buttons} />}
    </div>
  );
}

/** Only a picture of them: a button's address is shown, and is no link. */
function Buttons({ buttons }: { buttons: MessageButton[] }): JSX.Element {
  return (
    <ul class="offered" aria-label="Buttons">
      {buttons.map(({ text, url, value }, index) => (
        <li key={index} dir="auto">
          <Highlighted text={text} />
          {[url, value !== text && value].map(
            (sent) =>
              sent && (
                <code key={sent} class="small">
                  <Highlighted text={sent} />
                </code>
              ),
          )}
        </li>
      ))}
    </ul>
  );
}
