import { relative } from 'node:path';
import { describePin, type Pin, type PinSummary } from '../../features/pin/index.ts';
import { findResult } from '../../features/runs/index.ts';
import { askCli } from './ask-cli.ts';
import type { RunCache } from './run-cache.ts';

/** The page cannot name a path or switch off the screening of a log, so `out` and `verbatim` are not among them. */
const TEXT_OPTIONS = ['id', 'goal', 'intent', 'expect'] as const;

export type PinInput = Record<'run' | 'scenario' | 'replicate', string> &
  Partial<Record<(typeof TEXT_OPTIONS)[number] | 'accept', string>>;

export interface PinOutcome extends PinSummary, Pick<Pin, 'status' | 'notes'> {}

export function createPinActions(cache: RunCache) {
  let previous: Promise<unknown> = Promise.resolve();
  return {
    /** One at a time, so that a second tab finds the first one's pin in the suite and makes no copy. */
    pin(input: PinInput): Promise<PinOutcome> {
      const outcome = previous.then(() => pin(cache, input));
      previous = outcome.catch(() => {});
      return outcome;
    },
  };
}

async function pin(cache: RunCache, input: PinInput): Promise<PinOutcome> {
  const run = cache.run(input.run ?? '');
  const { scenario, replicate } = findResult(run, input.scenario ?? '', Number(input.replicate));
  // With "=" and "--", no value can be read as another option.
  const options = TEXT_OPTIONS.flatMap((name) => (input[name] ? `--${name}=${input[name]}` : []));
  const args = [...options, ...(input.accept ? ['--accept'] : []), `--replicate=${replicate}`, '--', run.id, scenario];
  const answer = await askCli<Pin>(cache, ['scenarios', 'pin'], args);
  const pinned: Pin = { ...answer, from: { ...answer.from, runId: run.id } };
  return { ...describePin(pinned, relative(cache.root, pinned.file)), status: pinned.status, notes: pinned.notes };
}
