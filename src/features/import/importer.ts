import type { Ending } from '../../record/ending.ts';
import { isAgentCall } from '../../record/record.ts';
import type { RunManifest } from '../../store/manifest.ts';
import { conversationKey } from '../../store/result.ts';
import type { RunWriter } from '../../store/run-writer.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { buildEvents } from './builder.ts';
import type { Found } from './logged.ts';
import { Names } from './names.ts';
import type { Skipped } from './skipped.ts';
import { Trials } from './trials.ts';

/** Writes conversations into a run, each under a name of its own. */
export class Importer {
  count = 0;
  readonly endings: Partial<Record<Ending, number>> = {};
  readonly #writer: RunWriter;
  readonly #skipped: Skipped;
  readonly #formats = new Set<string>();
  readonly #names = new Names();
  #replicates = 1;
  #seesTools = false;
  #trials: Trials | undefined;

  constructor(writer: RunWriter, skipped: Skipped) {
    this.#writer = writer;
    this.#skipped = skipped;
  }

  add(found: Found): void {
    const { items, trial, place, replicate = 0 } = found;
    const skip = (reason: string): void => this.#skipped.add(reason, place);
    const built = buildEvents(items, skip);
    if (found.events) built.events = found.events;
    // A trial or an exported conversation that failed at once is still a result.
    const isResult = trial !== undefined || found.replicate !== undefined;
    if (!isResult && !built.events.some(({ type }) => type === 'user')) {
      skip('conversation without a message from the user');
      return;
    }
    if (trial && this.count === 0) this.#trials = new Trials(trial.setup, place.file);
    if (Boolean(trial) !== Boolean(this.#trials)) {
      throw new InputError({
        ...place,
        message: "A benchmark's results and logs cannot share a run. Import each on its own.",
      });
    }
    const scenario = trial && found.id !== undefined ? found.id : this.#names.next(found);
    const verdict = trial && this.#trials?.add(scenario, replicate, trial, place);
    const ending = found.ending ?? built.ending;
    const id = conversationKey({ scenario, replicate });
    this.#writer.add(
      {
        scenario,
        replicate,
        id,
        ...built,
        ending,
        error: found.error,
        error_code: found.error === undefined ? undefined : 'unknown',
      },
      { verdict },
    );
    this.count++;
    this.endings[ending] = (this.endings[ending] ?? 0) + 1;
    this.#formats.add(found.format);
    this.#replicates = Math.max(this.#replicates, replicate + 1);
    this.#seesTools ||= built.events.some(isAgentCall);
  }

  finish(name: string | undefined): StoredRun {
    const logged = this.#writer.manifest.system;
    const system = { ...logged, adapter: [...this.#formats].join(', '), sees_tools: this.#seesTools };
    const described: Partial<RunManifest> = this.#trials?.describe(system) ?? {
      // There is nothing to score, so nothing is missing.
      status: 'complete',
      planned: this.count,
      suite_size: Math.ceil(this.count / this.#replicates),
      replicates: this.#replicates,
    };
    for (const entry of this.#trials?.scenarios() ?? []) this.#writer.addScenario(entry);
    const named = { ...system, ...described.system, name: name ?? described.system?.model ?? logged.name };
    return this.#writer.finish({ ...described, system: named });
  }
}
