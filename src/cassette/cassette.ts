import { type PrivateValue, PrivateValues } from '../redact/private-values.ts';
import { maskRecording } from './placeholders.ts';
import type { CassetteMode, Recording, RecordingKind } from './recording.ts';
import type { CassetteStore } from './store.ts';

export interface CassetteOptions {
  store: CassetteStore;
  mode: CassetteMode;
  /** Recordings that were paid for earlier in this run, and may not have reached the file. */
  recovered?: readonly Recording[];
  /** The private values of the whole run. */
  shared?: PrivateValues;
  /** Called as soon as a reply has come back, and again if more of it has to be masked. The later one stands. */
  onRecord?(recording: Recording): void;
  /** Makes all that `onRecord` has been given safe from a crash. */
  flush?(): void;
}

/** One scenario's recordings during a run, shared by its replicates. */
export class Cassette {
  readonly mode: CassetteMode;
  /** Calls that are under way, so that concurrent misses share one. */
  readonly pending = new Map<string, Promise<unknown>>();
  /** What the file held when the run reached this scenario. Misses are explained against it alone. */
  readonly earlier: readonly Recording[];
  /** The values that no recording may contain, from all replicates. */
  readonly privateValues: PrivateValues;
  /** The scenario, once a conversation has begun. Values that it holds are no secret, so their digests may be stored. */
  stated: unknown;
  readonly #scenario: string;
  readonly #store: CassetteStore;
  /** A key has several recordings after a merge of branches that each recorded it. */
  readonly #stored = new Map<string, Recording[]>();
  readonly #added: Map<string, Recording>;
  readonly #onRecord: CassetteOptions['onRecord'];
  readonly #flush: CassetteOptions['flush'];

  constructor(scenario: string, { store, mode, recovered = [], shared, onRecord, flush }: CassetteOptions) {
    this.mode = mode;
    this.#scenario = scenario;
    this.#store = store;
    // Read even when recording afresh, so that a damaged file is refused before anything is paid for.
    const stored = store.read(scenario);
    this.earlier = mode === 'record' ? [] : stored;
    for (const recording of this.earlier) {
      const others = this.#stored.get(recording.key) ?? [];
      this.#stored.set(recording.key, [...others.filter(({ reply }) => !isSame(reply, recording.reply)), recording]);
    }
    this.#added = new Map(recovered.map((recording) => [recording.key, recording]));
    this.privateValues = new PrivateValues(shared);
    this.#onRecord = onRecord;
    this.#flush = flush;
  }

  get isWritable(): boolean {
    return this.mode === 'auto' || this.mode === 'record';
  }

  /** What this run has recorded. */
  get added(): Recording[] {
    return [...this.#added.values()];
  }

  /** Every different reply to one call. */
  all(key: string): readonly Recording[] {
    const added = this.#added.get(key);
    return added ? [added] : (this.#stored.get(key) ?? []);
  }

  find(key: string): Recording | undefined {
    return this.all(key).at(-1);
  }

  /** Whether calls of this kind were recorded, but only ever under another setup. */
  isStale(kind: RecordingKind, setup: string): boolean {
    const ofKind = this.earlier.filter((recording) => recording.kind === kind);
    return ofKind.length > 0 && ofKind.every((recording) => recording.setup !== setup);
  }

  /** The recording must be masked already. */
  add(recording: Recording): void {
    this.#added.set(recording.key, recording);
    this.#onRecord?.(recording);
    this.#flush?.();
  }

  /** Like `add`, but replies that arrived together share one write. Nothing may act on the reply until this resolves. */
  async addWithOthers(recording: Recording): Promise<void> {
    this.#added.set(recording.key, recording);
    this.#onRecord?.(recording);
    // The others add theirs in this gap.
    await Promise.resolve();
    this.#flush?.();
  }

  /** Masks these values from now on, and in what was recorded before anyone knew that they are private. */
  declare(values: readonly PrivateValue[]): void {
    if (values.length === 0) return;
    const fresh = values.filter((value) => this.privateValues.add(value));
    if (fresh.length === 0) return;
    const onlyFresh = new PrivateValues();
    for (const value of fresh) onlyFresh.add(value);
    for (const recording of this.#added.values()) {
      const masked = maskRecording(recording, onlyFresh, this.stated);
      if (!isSame(masked, recording)) this.add(masked);
    }
  }

  /** Merges into the file as it is now, which keeps what another run has added meanwhile. */
  save(): void {
    if (!this.isWritable) return;
    const { added } = this;
    const hasPrivateValues = this.privateValues.size > 0;
    const masked = (recording: Recording): Recording => maskRecording(recording, this.privateValues, this.stated);
    const isClean = (recording: Recording): boolean => isSame(masked(recording), recording);
    if (added.length === 0 && (!hasPrivateValues || this.earlier.every(isClean))) return;
    const replaced = new Set(added.flatMap(({ key, former_key }) => [key, former_key]));
    // A replicate's own tool recordings come before the shared ones, so old ones would hide those just made.
    const isKept = ({ kind, key, replicate }: Recording): boolean =>
      !replaced.has(key) && (this.mode !== 'record' || kind !== 'tools' || replicate === undefined);
    this.#store.update(this.#scenario, (stored) => [
      ...stored.filter(isKept).map(masked),
      ...(hasPrivateValues ? added.map(masked) : added),
    ]);
  }
}

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
