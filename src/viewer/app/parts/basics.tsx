import type { ComponentChildren, JSX } from 'preact';
import { type RowStatus, statusOf } from '../../data/search.ts';
import type { Views } from '../../data/views.ts';
import type { Loading } from '../data.ts';
import { type Input, useView, type ViewData } from '../data.ts';
import { titleCase } from '../text.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'plain';

export interface Parent {
  children?: ComponentChildren;
}

export const STATUS_TONES: Record<RowStatus, Tone> = { passed: 'good', failed: 'bad', unscored: 'plain' };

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

/** A mark with a title and a note beside it. */
export function Marked(props: Parent & { tone: Tone; label: string; title: string }): JSX.Element {
  return (
    <>
      <Mark tone={props.tone} label={props.label} />
      <div>
        <b>{props.title}</b>
        <p class="note">{props.children}</p>
      </div>
    </>
  );
}

export function Badge({ tone = 'plain', children }: Parent & { tone?: Tone }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function StatusBadge({ passed }: { passed?: boolean | null }): JSX.Element {
  const status = statusOf(passed);
  return <Badge tone={STATUS_TONES[status]}>{titleCase(status)}</Badge>;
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

export function Notice({
  tone = 'warn',
  isAlert = tone === 'bad',
  children,
}: Parent & { tone?: Tone; isAlert?: boolean }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={isAlert ? 'alert' : undefined}>
      <Mark tone={tone} />
      <div>{children}</div>
    </div>
  );
}

export function Notices({ texts }: { texts: string[] }): JSX.Element[] {
  return texts.map((text) => <Notice key={text}>{text}</Notice>);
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

/** Fetches a view, and renders its data. */
export function View<Name extends keyof Views>(props: {
  name: Name;
  input: Input<Name>;
  once?: boolean;
  children(data: ViewData<Name>): ComponentChildren;
}): JSX.Element {
  return <Loaded view={useView(props.name, props.input, props.once)}>{props.children}</Loaded>;
}

/** Rows with no value are left out. */
export function Facts({
  rows,
  layout = 'facts',
}: {
  rows: [string, ComponentChildren][];
  layout?: string;
}): JSX.Element {
  return (
    <dl class={layout}>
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

export function Button({
  variant = '',
  ...props
}: JSX.IntrinsicElements['button'] & { variant?: string }): JSX.Element {
  return <button type="button" class={`button ${variant}`} {...props} />;
}

/** Greyed out when there is nowhere to go. */
export function LinkButton({ to, children }: Parent & { to: string | false | undefined }): JSX.Element {
  return (
    <a class="button" href={to || undefined} aria-disabled={!to}>
      {children}
    </a>
  );
}
