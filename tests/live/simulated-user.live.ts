import { expect, test } from 'vitest';
import { bench, scenario } from '../support/engine.ts';

const { SPARRING_BASE_URL: base_url, SPARRING_MODEL: model, SPARRING_PROVIDER, SPARRING_API_KEY } = process.env;
if (!model) {
  throw new Error('Set SPARRING_MODEL, and SPARRING_BASE_URL or SPARRING_PROVIDER. SPARRING_API_KEY is optional.');
}
const user = {
  provider: SPARRING_PROVIDER ?? 'openai_compatible',
  base_url,
  model,
  api_key_env: SPARRING_API_KEY && 'SPARRING_API_KEY',
};

function desk({ message }) {
  if (!message.includes('B-3571')) return 'I can do that. What is your order number?';
  return { text: 'Order B-3571 is now cancelled.', toolCalls: [{ name: 'cancel', args: { order: 'B-3571' } }] };
}

const customer = (fields) => [
  scenario({
    persona: 'A retired teacher who writes short messages.',
    facts: { order_number: 'B-3571', postcode: '90417' },
    max_turns: 4,
    ...fields,
  }),
];

test('the user gives the fact that is asked for and no other, and its turns replay', async () => {
  const scenarios = customer({ goal: { cancel: { order: 'B-3571' } }, intent: 'Cancel my order.' });
  const { run } = bench({ user, scenarios, agent: desk });
  const first = await run();
  console.log(first.said);
  expect(first.result).toMatchObject({ ending: 'goal_reached' });
  expect(first.said.join()).not.toContain('90417');
  expect((await run({ cassettes: 'replay' })).exported).toEqual(first.exported);
});

test.each([
  [true, desk],
  [false, () => 'Sorry, our system is down. I cannot cancel anything today.'],
])('the goal check says %s where that is so', async (passed, agent) => {
  const scenarios = customer({ goal: 'Have my order cancelled.', opening_utterance: 'please cancel my order' });
  const { result, said } = await bench({ user, scenarios, agent }).run();
  console.log(said);
  expect(result.verdict.passed).toBe(passed);
  expect(result.turns).toBeGreaterThan(1);
});
