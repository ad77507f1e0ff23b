import type { RunManifest } from '../store/manifest.ts';
import { changedParts, sameAgent } from '../store/sources.ts';

/** What is measured, and with what. */
export type RunSetup = Pick<RunManifest, 'system' | 'suite_digest' | 'instrument' | 'sources'>;

/** The parts that differ. An agent's name is not one: by default it is the folder's, which varies between machines. */
export function setupDifferences(a: RunSetup, b: RunSetup): string[] {
  return [
    ...(sameAgent(a, b) ? [] : ['agent']),
    ...(a.suite_digest === b.suite_digest ? [] : ['scenarios']),
    ...changedParts(a, b).map((part) => part.replace('_', ' ')),
  ];
}
