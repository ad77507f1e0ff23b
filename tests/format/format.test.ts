import { expect, test } from 'vitest';
import { excerptDifference, firstDifference } from '../../src/format/difference.ts';
import { toJsonText, Verbatim } from '../../src/format/json.ts';
import { signedPoints } from '../../src/format/numbers.ts';
import { table } from '../../src/format/terminal.ts';
import { projectWith, sparring } from '../support/cli.ts';

test('a difference that rounds to zero has no sign', () => {
  expect([0.004, -0.004, 0.04, -0.04].map((share) => signedPoints(share, 40))).toEqual(['0', '0', '+4', '-4']);
});

test('columns line up with wide and combining characters', () => {
  const rows = ['予約', 'cafe\u0301', '👍', 'a → b'].map((name) => [name, '|']);
  expect(table(rows).split('\n')).toEqual(['予約   |', 'cafe\u0301   |', '👍     |', 'a → b  |']);
});

test('two texts are shown from just before they differ', () => {
  expect([firstDifference('ab', 'ab'), firstDifference('ab', 'abc'), firstDifference('ab', 'b')]).toEqual([
    undefined,
    2,
    0,
  ]);
  const start = 'word '.repeat(40);
  expect(excerptDifference(`${start}yes`, `${start}no`)).toEqual(
    ['yes', 'no'].map((end) => `…${'word '.repeat(5)}${end}`),
  );
});

test('keys are respelt whatever their name, unless the value is marked', () => {
  const report = { result: { runId: 1 }, ownData: new Verbatim({ userName: { firstName: 'A' } }) };
  expect(JSON.parse(toJsonText(report))).toEqual({ result: { run_id: 1 }, own_data: { userName: { firstName: 'A' } } });
});

test("--json keeps the spelling of users' keys, and the built CLI can measure their text", async () => {
  const folder = projectWith({
    'sparring.yaml': {
      scenarios: 'suite.json',
      tools: './tools.mjs',
      system: { name: 'desk', agent: './agent.mjs', simulated_user: { provider: 'rules', max_turns: 1 } },
    },
    'suite.json': [{ id: 'a', persona: '看護師', facts: { homeCity: 'Oslo' }, goal: { lookUp: { cityName: 'Oslo' } } }],
    'tools.mjs': 'export default { lookUp: { readOnly: true, call: () => ({ topFare: 1 }) } };',
    'agent.mjs': "export default async ({ tools }) => JSON.stringify(await tools.lookUp({ cityName: 'Oslo' }));",
  });
  await sparring(folder, 'run');
  const { json } = await sparring(folder, 'show', 'latest', 'a', '--json');
  expect(json.scenario.facts).toEqual({ homeCity: 'Oslo' });
  expect(json.record.events).toContainEqual(
    expect.objectContaining({ args: { cityName: 'Oslo' }, result: { topFare: 1 } }),
  );
  expect((await sparring(folder, 'cassettes', 'show', 'a', '--json')).stdout).toMatch(/cityName.*topFare/s);
  expect(await sparring(folder, 'show', 'latest', 'a')).toMatchObject({
    stdout: expect.stringContaining('看護師'),
    stderr: '',
  });
});
