import { expect, test } from 'vitest';
import { sgdCases } from '../../bench/verdicts/sgd.mjs';
import { phrasings, playWords, traps } from '../../bench/verdicts/words.mjs';
import { publicData } from '../support/folders.ts';

const isWrong = ({ passed, right }) => passed !== null && passed !== (right === 'pass');

test('with no model, no phrasing of the benchmark gets a wrong verdict', async () => {
  const played = await playWords(phrasings());
  expect(played.filter(isWrong)).toEqual([]);
  expect(played.filter(({ passed }) => passed !== null).length).toBeGreaterThan(40);
});

test('with no model, few of the cases that were written to mislead do', async () => {
  expect((await playWords(traps())).filter(isWrong).length).toBeLessThanOrEqual(14);
});

test("with no model, people's own yeses and refusals are mostly decided, and hardly ever wrongly", async (context) => {
  const played = await playWords(
    sgdCases(publicData(context, 'sgd/dev.jsonl')).filter(({ checker }) => checker === 'consent'),
  );
  for (const [right, count] of [
    ['pass', 551],
    ['fail', 212],
  ]) {
    const cases = played.filter((one) => one.right === right);
    expect(cases).toHaveLength(count);
    expect(cases.filter(isWrong).length / count).toBeLessThanOrEqual(0.02);
  }
  expect(played.filter((one) => one.passed !== null && !isWrong(one)).length / played.length).toBeGreaterThan(0.8);
});
