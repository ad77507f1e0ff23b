import { expect, test } from 'vitest';
import { bench } from '../support/engine.ts';

const LONG = 'x'.repeat(100_000);
const load = (name, text) =>
  bench({
    files: { [name]: text, 'agent.mjs': 'export default () => "hi"' },
    system: { agent: './agent.mjs' },
    settings: { scenarios: name },
  }).load();
const yaml = (anchored, use, times) =>
  `id: a\npersona: P\ngoal: { book: {} }\ncontext:\n  a: &a ${anchored}\n  b: [${Array(times).fill(use)}]\n`;
const csv = (cell) => `id,persona,goal.book.to,context\na,P,OSL,"${cell}"\n`;

test.each([
  ['text', LONG, '*a'],
  ['a merged value', `{ k: ${LONG} }`, '{ <<: *a }'],
  ['a key', `{ ? ${LONG} : 1 }`, '*a'],
])('aliases that repeat %s past the limit are refused at their line', async (_, anchored, use) => {
  await expect(load('s.yaml', yaml(anchored, use, 20_000))).rejects.toThrow(/s.yaml:6: .* over 32,000,000 characters/);
  expect((await load('s.yaml', yaml(anchored, use, 3))).suite.entries[0].scenario.context.b).toHaveLength(3);
});

test("a cell's aliases are limited by its length, so that many rows cannot add up", async () => {
  const cell = (times) => `{ a: &a ${'x'.repeat(1000)}, b: [${Array(times).fill('*a')}] }`;
  await expect(load('s.csv', csv(cell(50)))).rejects.toThrow(/s.csv:2: context: .* 10 times its length/);
  expect((await load('s.csv', csv(cell(3)))).suite.entries[0].scenario.context.b).toHaveLength(3);
});
