import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { escapeRegExp } from '../../../util/text.ts';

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
