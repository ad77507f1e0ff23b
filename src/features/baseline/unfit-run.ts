import { readBaseline } from '../../store/baseline.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { counted } from '../../util/text.ts';
import { hasCrashed, readSide, whyUnusable } from '../compare/side.ts';
import { rerunsMadeFor } from '../metrics/breaches.ts';

/** Why a complete run would make a baseline that guards too little. */
export function whyNotSaved(run: StoredRun, file: string): string | undefined {
  const unusable = whyUnusable(run.results());
  if (unusable) return unusable;
  const reruns = rerunsMadeFor(run).flatMap((rerun) => rerun.results());
  if (reruns.filter(hasCrashed).length * 2 > reruns.length) return 'the agent crashed in most reruns';
  const passing = passingIn(file);
  const crashed = [...readSide(run).scenarios].filter(
    ([id, { results }]) => passing.has(id) && results.every(hasCrashed),
  );
  if (crashed.length === 0) return undefined;
  return `the agent crashed in ${counted(crashed.length, 'scenario')} that passed in ${file}, such as ${crashed[0]?.[0]} (to accept that, delete the file)`;
}

/** A file that is missing or damaged guards nothing. */
function passingIn(file: string): Set<string> {
  try {
    const { scenarios } = readBaseline(file);
    return new Set(scenarios.filter(({ outcomes }) => outcomes.some(({ passed }) => passed)).map(({ id }) => id));
  } catch (error) {
    if (error instanceof InputError) return new Set();
    throw error;
  }
}
