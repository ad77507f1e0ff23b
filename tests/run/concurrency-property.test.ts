import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rescore } from '../../src/index.ts';
import { bench, scenario } from '../support/engine.ts';

const TOOLS = `export const state = { booked: [] };
  export default {
    fares: { readOnly: true, call: async ({ to }) => ({ price: to.length * 100 }) },
    book: { apply: (state, args) => (args.to === 'full' ? { success: false } : { id: state.booked.push(args) }) },
    upgrade: { apply: (state) => void state.booked.push('upgrade') },
  }`;

const behaviour = fc.record({
  to: fc.constantFrom('OSL', 'LIS', 'full'),
  waits: fc.array(fc.nat(8), { minLength: 2, maxLength: 2 }),
  reply: fc.constantFrom('yes please', 'no', 'by all means'),
  says: fc.constantFrom('It is 300.', 'It is not 300.', 'Booked.'),
  also: fc.constantFrom('nothing', 'nothing', 'upgrades', 'throws', 'is throttled'),
});

/** Does as its scenario's context says, and pauses so that conversations interleave. */
function scripted() {
  const throttled = new Set();
  return async ({ id, messages, context, tools }) => {
    await new Promise((done) => setTimeout(done, context.waits[Number(messages.length > 1)]));
    if (messages.length < 2) return `It is ${(await tools.fares({ to: context.to })).price}. Shall I book it?`;
    if (context.also === 'throws') throw new TypeError('a bug');
    if (context.also === 'is throttled' && !throttled.has(id) && throttled.add(id))
      throw Object.assign(new Error('busy'), { status: 429 });
    if (context.also === 'upgrades') await tools.upgrade({});
    await tools.book({ to: context.to });
    return context.says;
  };
}

const verdictsOf = (run) =>
  Object.fromEntries(run.results().map(({ scenario: id, ending, verdict }) => [id, [ending, verdict]]));

test('verdicts are the same at concurrency 1 and 64, on a replay and on a rescore', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(fc.array(behaviour, { minLength: 20, maxLength: 30 }), async (behaviours) => {
    const scenarios = behaviours.map((context, index) =>
      scenario({
        id: `s${index}`,
        context,
        max_turns: 2,
        opening_utterance: 'a flight please',
        interruptions: [{ at_turn: 2, utterance: context.reply }],
        constraints: [
          { checker: { name: 'only_after', tool: 'book', consent: true } },
          { checker: { name: 'must_state', after: 'book', details: 300 } },
        ],
      }),
    );
    const [alone, together] = [0, 1].map(() => bench({ scenarios, files: { 'tools.mjs': TOOLS } }));
    const { stored } = await alone.run({ agent: scripted(), concurrency: 1 });
    const others = [
      (await together.run({ agent: scripted(), concurrency: 64 })).stored,
      (await alone.run({ agent: scripted(), concurrency: 64, cassettes: 'replay' })).stored,
      await rescore(await alone.load(), stored),
    ];
    for (const run of others) expect(verdictsOf(run)).toEqual(verdictsOf(stored));
    for (const { verdict } of stored.results()) seen.add(verdict.passed);
  });
  await fc.assert(property, { seed: 12, numRuns: 4, endOnFailure: true });
  expect(seen).toEqual(new Set([true, false, null]));
});
