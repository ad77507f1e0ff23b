import type { Instrument, RunManifest } from '../store/manifest.ts';

/** What is measured, and with what. */
export type Setup = Pick<RunManifest, 'system' | 'suite_digest' | 'instrument'>;

/** The parts that differ. An agent's name is not one: by default it is the folder's, which varies between machines. */
export function differences(a: Setup, b: Setup): string[] {
  const parts = Object.keys(a.instrument) as (keyof Instrument)[];
  return [
    ...(a.system.digest === b.system.digest ? [] : ['agent']),
    ...(a.suite_digest === b.suite_digest ? [] : ['scenarios']),
    ...parts.filter((part) => a.instrument[part] !== b.instrument[part]).map((part) => part.replace('_', ' ')),
  ];
}
