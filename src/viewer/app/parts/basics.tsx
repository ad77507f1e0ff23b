import type { ComponentChildren, JSX } from 'preact';
import type { RowStatus } from '../../data/search.ts';
import type { Loading } from '../data.ts';
import { titled } from '../text.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'plain';

interface Parent {
  children?: ComponentChildren;
}

export const STANDING_TONES: Record<RowStatus, Tone> = { passed: 'good', failed: 'bad', unscored: 'plain' };

const MARKS: Record<Tone, string> = {
  good: 'M4.8 8.3l2.2 2.2 4.2-4.7',
  bad: 'M5.5 5.5l5 5m0-5l-5 5',
  warn: 'M8 4.6v4m0 2.6v.1',
  plain: 'M5.3 8h5.4',
};

/** A tone has a shape as well as a colour. */
export function Mark({ tone, label }: { tone: Tone; label?: string }): JSX.Element {
  return (
    <svg class={`mark ${tone}`} viewBox="0 0 16 16" role="img" aria-label={label} aria-hidden={!label}>
      <circle cx="8" cy="8" r="8" />
      <path d={MARKS[tone]} />
    </svg>
  );
}

export function Badge({ tone = 'plain', children }: Parent & { tone?: Tone }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function StandingBadge({ passed }: { passed?: boolean | null }): JSX.Element {
  const standing = passed ? 'passed' : passed === false ? 'failed' : 'unscored';
  return <Badge tone={STANDING_TONES[standing]}>{titled(standing)}</Badge>;
}

interface CardProps extends Parent {
  title: string;
  note?: ComponentChildren;
  tools?: ComponentChildren;
}

export function Card({ title, note, tools, children }: CardProps): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <header>
        <div>
          <h2>{title}</h2>
          {note && <p class="note">{note}</p>}
        </div>
        {tools && <div class="tools">{tools}</div>}
      </header>
      {children}
    </section>
  );
}

export function Notice({ tone = 'warn', children }: Parent & { tone?: Tone }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Mark tone={tone} />
      <div>{children}</div>
    </div>
  );
}

export function Empty({ title, children }: Parent & { title: string }): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Loaded<Data>(props: {
  view: Loading<Data>;
  children(data: Data): ComponentChildren;
}): ComponentChildren {
  const { data, error } = props.view;
  if (error) return <Notice tone="bad">{error}</Notice>;
  return data === undefined ? <p class="loading">Loading…</p> : props.children(data);
}

/** Rows with nothing to say are left out. */
export function Facts({ rows }: { rows: [string, ComponentChildren][] }): JSX.Element {
  return (
    <dl class="facts">
      {rows
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd dir="auto">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

interface SelectProps {
  label: string;
  value: string | undefined;
  options: (readonly [value: string, text: string])[];
  onChange(value: string): void;
}

export function Select({ label, value = '', options, onChange }: SelectProps): JSX.Element {
  const isListed = options.some(([option]) => option === value);
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {(isListed ? options : [...options, [value, value]]).map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** A link that looks like a button, and is greyed out when there is nowhere to go. */
export function Step({ to, children }: Parent & { to: string | false | undefined }): JSX.Element {
  return (
    <a class="button" href={to || undefined} aria-disabled={!to}>
      {children}
    </a>
  );
}
