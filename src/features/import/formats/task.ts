import type { Scenario } from '../../../scenario/scenario.ts';
import { digest } from '../../../util/digest.ts';
import type { Trial } from '../logged.ts';

/** Both benchmarks count a reward this close to 1 as a success. */
const TOLERANCE = 1e-6;

export function passedBy(reward: unknown): boolean | null {
  return typeof reward === 'number' ? Math.abs(reward - 1) <= TOLERANCE : null;
}

/** A benchmark's task as a scenario. The digest covers all of `source`, so an edited task never pairs with the old. */
export function taskOf(
  fields: Pick<Scenario, 'id' | 'goal'> & Partial<Scenario>,
  source: unknown,
): NonNullable<Trial['task']> {
  const scenario: Scenario = {
    facts: {},
    context: {},
    expect: [],
    style_examples: [],
    constraints: [],
    interruptions: [],
    rules: [],
    hold_open: true,
    seed: 0,
    tags: [],
    ...fields,
    persona: fields.persona ?? 'A customer.',
  };
  return { scenario, digest: digest(source) };
}
