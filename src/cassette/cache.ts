import { addReported, type ReportedModels } from '../record/reported-models.ts';
import { type PrivateValue, PrivateValues } from '../redact/private-values.ts';
import { Cassette, type CassetteOptions } from './cassette.ts';
import type { CassetteMode, Recording } from './recording.ts';
import type { CassetteStore } from './store.ts';

export interface CassetteCacheOptions {
  store: CassetteStore;
  mode: CassetteMode;
  /** By scenario: recordings that an unfinished run paid for. */
  recovered?: ReadonlyMap<string, readonly Recording[]>;
  /** Private values that are known before any conversation. */
  privateValues?: readonly PrivateValue[];
  onRecord?(scenario: string, recording: Recording): void;
  flush?: CassetteOptions['flush'];
}

/** Keeps a cassette in memory only from a scenario's first conversation to its last. */
export class CassetteCache {
  /** What had answered before, in the cassettes of calls that were made live with the same setup. */
  readonly reportedEarlier: ReportedModels = {};
  readonly #options: CassetteCacheOptions;
  readonly #open = new Map<string, Cassette>();
  readonly #usesLeft = new Map<string, number>();
  readonly #shared = new PrivateValues();
  /** By scenario: how many private values the run knew when its cassette was saved. */
  readonly #saved = new Map<string, { known: number; stated: unknown }>();

  /** `uses` has a scenario's id once for each conversation to come. */
  constructor(uses: Iterable<string>, options: CassetteCacheOptions) {
    this.#options = options;
    const known = new PrivateValues(this.#shared);
    for (const value of options.privateValues ?? []) known.add(value);
    for (const scenario of uses) this.#usesLeft.set(scenario, (this.#usesLeft.get(scenario) ?? 0) + 1);
  }

  async use<T>(scenario: string, work: (cassette: Cassette) => Promise<T>): Promise<T> {
    const cassette = this.#take(scenario);
    const outcome = await work(cassette);
    const left = (this.#usesLeft.get(scenario) ?? 1) - 1;
    this.#usesLeft.set(scenario, left);
    if (left === 0) {
      // Saving blocks while another process has the file's lock, which would stall every conversation.
      if (cassette.isWritable) await this.#options.store.whenWritable?.(scenario);
      cassette.save();
      this.#saved.set(scenario, { known: this.#shared.size, stated: cassette.stated });
      this.#open.delete(scenario);
    }
    return outcome;
  }

  /** Saves what a run that ends early still holds, and what an earlier one never got to save. */
  close(): void {
    for (const scenario of this.#options.recovered?.keys() ?? []) {
      if (this.#usesLeft.get(scenario) !== 0) this.#take(scenario);
    }
    for (const cassette of this.#open.values()) cassette.save();
    this.#open.clear();
    // A later scenario may have shown that a value in an earlier one's cassette is private.
    const { store, mode } = this.#options;
    for (const [scenario, { known, stated }] of mode === 'auto' || mode === 'record' ? this.#saved : []) {
      if (known === this.#shared.size) continue;
      Object.assign(new Cassette(scenario, { store, mode: 'auto', shared: this.#shared }), { stated }).save();
    }
  }

  #take(scenario: string): Cassette {
    const { store, mode, recovered, onRecord, flush } = this.#options;
    const cassette: Cassette =
      this.#open.get(scenario) ??
      new Cassette(scenario, {
        store,
        mode,
        recovered: recovered?.get(scenario),
        shared: this.#shared,
        flush,
        onRecord: (recording) => {
          const { kind, setup } = recording;
          if (kind !== 'tools' && recording.reported) {
            const earlier = cassette.earlier.findLast((other) => other.setup === setup && other.reported);
            addReported(this.reportedEarlier, kind, earlier?.reported);
          }
          onRecord?.(scenario, recording);
        },
      });
    this.#open.set(scenario, cassette);
    return cassette;
  }
}
