import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { RatedLine, RatingItem } from '../../../features/labels/index.ts';
import { shorten } from '../../../redact/cut.ts';
import { messageOf } from '../../../util/errors.ts';
import type { OwnLabel, Queue } from '../../data/labelling.ts';
import { post } from '../data.ts';
import { Button, Card, Facts } from './basics.tsx';
import { Bubble, Ended, Fold } from './transcript.tsx';

const KEY = 'sparring.rater';

/** The name is kept by the browser rather than in the URL, so that a shared link never labels as someone else. */
export function useRater(): [string, (name: string) => void] {
  const [rater, setRater] = useState(() => localStorage.getItem(KEY) ?? '');
  return [
    rater,
    (name) => {
      localStorage.setItem(KEY, name);
      setRater(name);
    },
  ];
}

/** Reads a field of a form, and keeps the browser from submitting it. */
export function submittedValue(event: SubmitEvent, name: string): string {
  event.preventDefault();
  return String(new FormData(event.currentTarget as HTMLFormElement).get(name));
}

export function RaterForm({ onName }: { onName(name: string): void }): JSX.Element {
  return (
    <form class="empty" onSubmit={(event) => onName(submittedValue(event, 'rater').trim())}>
      <h2>Who is labelling?</h2>
      <p>
        Your name is saved with each label in <code>labels/</code>. You will see no automatic verdict, and no one else's
        answers.
      </p>
      <div class="tools">
        <input
          name="rater"
          aria-label="Your name"
          placeholder="Your name"
          required
          maxLength={100}
          ref={(input) => input?.focus()}
        />
        <Button type="submit" variant="primary">
          Continue
        </Button>
      </div>
    </form>
  );
}

interface Rating {
  labels: Queue['labels'];
  /** Why the last change was not saved. */
  problem: string;
  canUndo: boolean;
  /** Returns the updated labels, or nothing if saving failed. */
  set(index: number, label: OwnLabel): Promise<Queue['labels'] | undefined>;
  /** Returns the index of the label that was undone. */
  undo(): Promise<number | undefined>;
}

/** One rater's labels. A change shows only once it has been saved. */
export function useRating({ items, labels: stored }: Queue, rater: string): Rating {
  const { current: state } = useRef({ labels: stored, history: [] as [number, OwnLabel | null][] });
  const last = useRef<Promise<unknown>>(Promise.resolve());
  const [{ problem }, show] = useState({ problem: '' });

  async function save(index: number, label: OwnLabel | null): Promise<void> {
    const id = items[index]?.id ?? '';
    if (label) await post('label', { rater, id, passed: label.passed ? 'yes' : 'no', note: label.note });
    else await post('unlabel', { rater, id });
    state.labels = state.labels.with(index, label);
  }

  /** One change at a time, so that they reach the store in the order of the key presses. */
  function enqueue<Value>(change: () => Promise<Value>): Promise<Value | undefined> {
    const done = last.current.then(change).then(
      (value) => {
        show({ problem: '' });
        return value;
      },
      (error) => void show({ problem: messageOf(error) }),
    );
    last.current = done;
    return done;
  }

  return {
    labels: state.labels,
    problem,
    canUndo: state.history.length > 0,
    set: (index, label) =>
      enqueue(async () => {
        const before = state.labels[index] ?? null;
        await save(index, label);
        state.history.push([index, before]);
        return state.labels;
      }),
    undo: () =>
      enqueue(async () => {
        const change = state.history.at(-1);
        if (change) await save(...change);
        return state.history.pop()?.[0];
      }),
  };
}

/** A conversation as a rater sees it: the same as a row of a sheet. */
export function RatedItem({ item, title }: { item: RatingItem; title: string }): JSX.Element {
  return (
    <div class="beside rated">
      <section class="card chat events" aria-label="Transcript">
        {item.conversation.map(({ speaker, text }, index) =>
          speaker === 'user' || speaker === 'agent' ? (
            <Bubble key={index} speaker={speaker} text={text} />
          ) : (
            <Action key={index} speaker={speaker} text={text} />
          ),
        )}
        {item.ending && <Ended ending={item.ending} />}
      </section>
      <aside>
        <Card title={title} note={item.scenario}>
          <Facts
            rows={[
              ['Persona', item.persona],
              ['Goal', item.goal],
              ['Only the user knows', item.knows],
              [
                'Requirements',
                item.requirements.length > 0 && item.requirements.map((text) => <p key={text}>{text}</p>),
              ],
            ]}
          />
        </Card>
      </aside>
    </div>
  );
}

function Action({ speaker, text }: RatedLine): JSX.Element {
  const name = speaker === 'tool' ? text.slice(0, text.indexOf('(')) : '';
  return (
    <Fold name={name || 'Backend state'} preview={shorten(text.slice(name.length), 200)} parts={[['In full', text]]} />
  );
}
