import { NOT_FINISHED } from '../../record/no-result.ts';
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
  start(call: { id: unknown; name: unknown; input: unknown; readOnly?: boolean }): void {
    this.#calls.push({ ...call, error: NOT_FINISHED });
  }

  end(id: unknown, { result, error }: { result?: unknown; error?: unknown }): void {
    const call = this.running.findLast((one) => one.id === id);
    if (!call) return;
    // A sub-agent that stops for an approval gives nothing, and its call is made again afterwards.
    if (call.readOnly && !result && !error) this.#calls.splice(this.#calls.indexOf(call), 1);
    else Object.assign(call, { result, error });
  }
}
