import { NOT_FINISHED, NOT_RUN } from '../../record/no-result.ts';
import type { Fields } from '../../wire/fields.ts';
import { type Case, caseIfAny, currentCase } from '../case.ts';

/** By conversation: the watcher of its latest turn. */
const watchers = new WeakMap<Case, CallWatcher>();

/** The calls of one turn as they are made. A run's result leaves out those of sub-agents, and a run that throws has none. */
export class CallWatcher {
  readonly #calls: Fields[] = [];

  /** Makes the watcher of the conversation's new turn. */
  static open(): CallWatcher {
    const watcher = new CallWatcher();
    watchers.set(currentCase(), watcher);
    return watcher;
  }

  /** For a listener that all conversations share. Undefined outside a watched one. */
  static current(): CallWatcher | undefined {
    const current = caseIfAny();
    return current && watchers.get(current);
  }

  /** In the order in which they began. */
  get calls(): Fields[] {
    return [...this.#calls];
  }

  get running(): Fields[] {
    return this.#calls.filter(({ error }) => error === NOT_FINISHED);
  }

  /** `readOnly` is for a call that only asks a sub-agent, whose own calls are watched. */
  start(call: { id: unknown; name: unknown; input: unknown; readOnly?: boolean }): Fields {
    // Two hooks may tell of one call.
    const known = this.running.find(({ id, input }) => id !== undefined && id === call.id && input === call.input);
    if (known) return known;
    const started = { ...call, error: NOT_FINISHED };
    this.#calls.push(started);
    return started;
  }

  end(id: unknown, { result, error }: { result?: unknown; error?: unknown }): void {
    const call = this.running.findLast((one) => one.id === id);
    if (!call) return;
    // A sub-agent that stops for an approval gives nothing, and its call is made again afterwards.
    if (call.readOnly && !result && !error) this.#calls.splice(this.#calls.indexOf(call), 1);
    else Object.assign(call, { result, error });
  }
}

/** A watched call that the run does not list goes after the watched call before it. */
export function withWatched(listed: readonly Fields[], watched: readonly Fields[]): Fields[] {
  const calls = [...listed];
  const unmatched = new Set(listed);
  let next = 0;
  for (const seen of watched) {
    const twin = [...unmatched].find(({ id, resumes }) => (id ?? resumes) === seen.id);
    if (twin) {
      unmatched.delete(twin);
      next = calls.indexOf(twin);
    }
    // A run's own account of an outcome is the fuller one, unless it shows a failure as a result.
    const error = typeof seen.error === 'string' || seen.error === NOT_RUN ? seen.error : undefined;
    const listing = twin && twin.error !== NOT_RUN && { result: undefined, ...twin, error: twin.error ?? error };
    calls.splice(next++, twin ? 1 : 0, { ...seen, ...listing });
  }
  return calls;
}
