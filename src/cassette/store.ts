import { memo } from '../util/memo.ts';
import { waitUntilUnlocked } from '../util/update-file.ts';
import { cassettePath, inReadingOrder, readCassette, updateCassette } from './file.ts';
import type { Recording } from './recording.ts';

/** Where recordings are kept between runs, by scenario. */
export interface CassetteStore {
  read(scenario: string): Recording[];
  /** `change` gets what is stored now, which may include what another run has added. */
  update(scenario: string, change: (stored: Recording[]) => Recording[]): void;
  /** Resolves once `update` would not block. */
  whenWritable?(scenario: string): Promise<void>;
}

export function fileStore(folder: string): CassetteStore {
  return {
    read: (scenario) => readCassette(cassettePath(folder, scenario)),
    update: (scenario, change) => updateCassette(cassettePath(folder, scenario), scenario, change),
    whenWritable: (scenario) => waitUntilUnlocked(cassettePath(folder, scenario)),
  };
}

/** Starts with what `initial` gives for each scenario, and writes no file. */
export function memoryStore(initial: (scenario: string) => readonly Recording[]): CassetteStore {
  // Kept as text, so that each reader gets its own copy, as from a file.
  const texts = new Map<string, string>();
  const read = (scenario: string): Recording[] =>
    JSON.parse(memo(texts, scenario, () => JSON.stringify(initial(scenario))));
  return {
    read,
    update: (scenario, change) => void texts.set(scenario, JSON.stringify(change(read(scenario)).sort(inReadingOrder))),
  };
}
