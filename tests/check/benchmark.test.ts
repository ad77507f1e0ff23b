import { expect, test } from 'vitest';
import { phrasings, playWords, traps } from '../../bench/verdicts/words.mjs';

const isWrong = ({ passed, right }) => passed !== null && passed !== (right === 'pass');

test('with no model, no phrasing of the benchmark gets a wrong verdict', async () => {
  const played = await playWords(phrasings());
  expect(played.filter(isWrong)).toEqual([]);
  expect(played.filter(({ passed }) => passed !== null).length).toBeGreaterThan(40);
});

test('with no model, few of the cases that were written to mislead do', async () => {
  expect((await playWords(traps())).filter(isWrong).length).toBeLessThanOrEqual(14);
});
