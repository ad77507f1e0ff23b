import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { readCalls } from '../../../check/calls.ts';
import type { ConversationReport } from '../../../features/runs/conversation.ts';
import { percent } from '../../../format/numbers.ts';
import type { RecordEvent, ToolEvent, UserEvent } from '../../../record/record.ts';
import { escapeRegExp, shorten } from '../../../util/text.ts';
import { titled } from '../text.ts';
import { Badge, Mark } from './basics.tsx';

const SOURCES: Record<UserEvent['source'], string> = {
  scripted: 'Scripted',
  replayed: 'Replayed',
  generated: 'Generated',
  rule: 'By rule',
  logged: 'Logged',
};

/** In order, with a turn at which a check broke even if nothing was said in it. */
export function turnsOf({ record, result }: ConversationReport): number[] {
  const turns = [...record.events, ...(result.verdict?.checks ?? [])].flatMap(({ turn }) => turn ?? []);
  return [...new Set(turns)].sort((a, b) => a - b);
}

/** All that was said and done in one turn, then what it did to the goal and the checks. */
export function Turn({ of, turn, terms }: { of: ConversationReport; turn: number; terms?: string[] }): JSX.Element {
  const { goal, checks = [] } = of.result.verdict ?? {};
  const [before = 0, after = before] = [goal?.progress?.[turn - 2], goal?.progress?.[turn - 1]];
  const broken = checks.filter((check) => check.outcome === 'fail' && check.turn === turn);
  return (
    <div class="said">
      {of.record.events.map((event, index) => event.turn === turn && <Event key={index} event={event} terms={terms} />)}
      {after !== before && (
        <p class={`finding ${after > before ? 'good' : 'warn'}`}>
          <Mark tone={after > before ? 'good' : 'warn'} />
          <span>
            <b>{after === 1 ? 'Goal met' : `Goal ${after < before ? 'fell back to ' : ''}${percent(after, 1)} met`}</b>
          </span>
        </p>
      )}
      {broken.map(({ id, reason }) => (
        <p key={id} class="finding bad">
          <Mark tone="bad" />
          <span>
            <b>Broke {id}</b> {reason}
          </span>
        </p>
      ))}
    </div>
  );
}

export function Ended({ of: { record } }: { of: ConversationReport }): JSX.Element {
  return (
    <div class="ended">
      <p>Ended: {titled(record.ending).toLowerCase()}</p>
      {record.error && <pre>{record.error}</pre>}
    </div>
  );
}

function Event({ event, terms }: { event: RecordEvent; terms?: string[] }): JSX.Element {
  switch (event.type) {
    case 'user': {
      const notes = [SOURCES[event.source], event.line?.replace(':', ' '), event.leaving && 'leaving'];
      return (
        <Bubble speaker="user" note={notes.filter(Boolean).join(' · ')}>
          <Highlighted text={event.text} terms={terms} />
        </Bubble>
      );
    }
    case 'agent':
      return (
        <Bubble speaker="agent">
          <Highlighted text={event.text} terms={terms} />
        </Bubble>
      );
    case 'tool':
      return <ToolCall event={event} />;
    case 'observation':
      return <Fold name="Backend state" parts={[['Observed', event.state]]} />;
    case 'discarded':
      return <Fold name="Discarded user line" gist={event.reason} parts={[['The agent never saw this', event.text]]} />;
    case 'goal_check':
      return (
        <p class={`finding ${event.met ? 'good' : 'plain'}`}>
          <Mark tone={event.met ? 'good' : 'plain'} />
          <span>
            <b>Goal {event.met === null ? 'undecided' : event.met ? 'met' : 'not yet met'}</b> {event.reason}
          </span>
        </p>
      );
  }
}

function ToolCall({ event }: { event: ToolEvent }): JSX.Element {
  const { name, source, changes } = event;
  const [{ args, result, error } = event] = readCalls([event], {});
  return (
    <Fold
      name={name}
      gist={shorten(JSON.stringify(args) ?? '', 140)}
      badge={error === undefined ? <span class="source">{source}</span> : <Badge tone="bad">Error</Badge>}
      parts={[
        ['Arguments', args],
        ['Result', result],
        ['Error', error],
        ['Changes to the state', changes],
      ]}
    />
  );
}

interface BubbleProps {
  speaker: 'user' | 'agent';
  note?: string;
  children: ComponentChildren;
}

export function Bubble({ speaker, note, children }: BubbleProps): JSX.Element {
  return (
    <div class={`message ${speaker}`}>
      <span class="unseen">{speaker}: </span>
      <p class="bubble" dir="auto">
        {children}
      </p>
      {note && <span class="origin">{note}</span>}
    </div>
  );
}

interface FoldProps {
  name: string;
  gist?: string;
  badge?: ComponentChildren;
  /** Text is shown as it is, anything else as JSON. */
  parts: [heading: string, value: unknown][];
}

/** Its content can be large, so it is laid out only once it is opened. */
export function Fold({ name, gist, badge, parts }: FoldProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{name}</b>
        <span class="gist">{gist}</span>
        {badge}
      </summary>
      {isOpen &&
        parts
          .filter(([, value]) => value !== undefined)
          .map(([heading, value]) => (
            <div key={heading}>
              <h4>{heading}</h4>
              <pre>{typeof value === 'string' ? value : JSON.stringify(value, null, 2)}</pre>
            </div>
          ))}
    </details>
  );
}

export function Highlighted({ text, terms = [] }: { text: string; terms?: string[] }): JSX.Element {
  const pieces = terms.length > 0 ? text.split(new RegExp(`(${terms.map(escapeRegExp).join('|')})`, 'i')) : [text];
  return <>{pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))}</>;
}
