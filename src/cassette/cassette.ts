import { cassettePath, readCassette, updateCassette } from './file.ts';
import type { CassetteMode, Recording, RecordingKind } from './recording.ts';

export interface CassetteOptions {
  folder: string;
  mode: CassetteMode;
  /** Recordings that were paid for earlier in this run, and may not have reached the file. */
  recovered?: readonly Recording[];
  /** Called as soon as a reply has come back. */
  onRecord?(recording: Recording): void;
}

/** One scenario's recordings during a run, shared by its replicates. */
export class Cassette {
  readonly mode: CassetteMode;
  /** Calls that are under way, so that concurrent misses share one. */
  readonly pending = new Map<string, Promise<unknown>>();
  /** What the file held when the run reached this scenario. Misses are explained against it alone. */
  readonly earlier: readonly Recording[];
  readonly #scenario: string;
  readonly #file: string;
  readonly #stored: ReadonlyMap<string, Recording>;
  readonly #added: Map<string, Recording>;
  readonly #onRecord: CassetteOptions['onRecord'];

  constructor(scenario: string, { folder, mode, recovered = [], onRecord }: CassetteOptions) {
    this.mode = mode;
    this.#scenario = scenario;
    this.#file = cassettePath(folder, scenario);
    // Read even when recording afresh, so that a damaged file is refused before anything is paid for.
    const stored = readCassette(this.#file);
    this.earlier = mode === 'record' ? [] : stored;
    this.#stored = byKey(this.earlier);
    this.#added = byKey(recovered);
    this.#onRecord = onRecord;
  }

  find(key: string): Recording | undefined {
    return this.#added.get(key) ?? this.#stored.get(key);
  }

  /** Whether calls of this kind were recorded, but only ever under another setup. */
  isStale(kind: RecordingKind, setup: string): boolean {
    const ofKind = this.earlier.filter((recording) => recording.kind === kind);
    return ofKind.length > 0 && ofKind.every((recording) => recording.setup !== setup);
  }

  add(recording: Recording): void {
    this.#added.set(recording.key, recording);
    this.#onRecord?.(recording);
  }

  /** Merges into the file as it is now, which keeps what another run has added meanwhile. */
  save(): void {
    if (this.#added.size === 0 || this.mode === 'no_record' || this.mode === 'replay') return;
    // A replicate's own tool recordings come before the shared ones, so old ones would hide those just made.
    const isKept = ({ kind, replicate }: Recording): boolean =>
      this.mode !== 'record' || kind !== 'tools' || replicate === undefined;
    updateCassette(this.#file, this.#scenario, (stored) =>
      byKey([...stored.filter(isKept), ...this.#added.values()]).values(),
    );
  }
}

function byKey(recordings: readonly Recording[]): Map<string, Recording> {
  return new Map(recordings.map((recording) => [recording.key, recording]));
}
