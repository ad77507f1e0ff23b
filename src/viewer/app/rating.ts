import { useRef, useState } from 'preact/hooks';
import { messageOf } from '../../util/errors.ts';
import type { OwnLabel, Queue } from '../data/labelling.ts';
import { act } from './source.ts';

export interface Rating {
  labels: Queue['labels'];
  /** Why the last change was not saved. */
  problem: string;
  canUndo: boolean;
  /** Gives the labels as they are afterwards, or nothing if it was not saved. */
  set(index: number, label: OwnLabel): Promise<Queue['labels'] | undefined>;
  /** Gives the index of the label that it took back. */
  undo(): Promise<number | undefined>;
}

/** One rater's labels. What it shows has been saved. */
export function useRating({ items, labels: stored }: Queue, rater: string): Rating {
  const { current: state } = useRef({ labels: stored, history: [] as [number, OwnLabel | null][] });
  const last = useRef<Promise<unknown>>(Promise.resolve());
  const [{ problem }, show] = useState({ problem: '' });

  async function save(index: number, label: OwnLabel | null): Promise<void> {
    const id = items[index]?.id ?? '';
    if (label) await act('label', { rater, id, passed: label.passed ? 'yes' : 'no', note: label.note });
    else await act('unlabel', { rater, id });
    state.labels = state.labels.with(index, label);
  }

  /** One change at a time, so that they reach the store in the order of the keys. */
  function inTurn<Value>(change: () => Promise<Value>): Promise<Value | undefined> {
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
      inTurn(async () => {
        const before = state.labels[index] ?? null;
        await save(index, label);
        state.history.push([index, before]);
        return state.labels;
      }),
    undo: () =>
      inTurn(async () => {
        const change = state.history.at(-1);
        if (change) await save(...change);
        return state.history.pop()?.[0];
      }),
  };
}
