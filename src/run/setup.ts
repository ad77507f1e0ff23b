import type { Instrument, RunManifest } from '../store/manifest.ts';

/** What is measured, and with what. */
export type Setup = Pick<RunManifest, 'system' | 'suite_digest' | 'instrument'>;

/** The names of the parts that differ. */
export function differences(a: Setup, b: Setup): string[] {
  const parts = Object.keys(a.instrument) as (keyof Instrument)[];
  return [
    ...(a.system.digest === b.system.digest && a.system.name === b.system.name ? [] : ['agent']),
    ...(a.suite_digest === b.suite_digest ? [] : ['scenarios']),
    ...parts.filter((part) => a.instrument[part] !== b.instrument[part]).map((part) => part.replace('_', ' ')),
  ];
}
