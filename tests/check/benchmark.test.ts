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

test.for(['consent', 'must_state', 'known_fact', 'corrects_error', 'argument_bound'])(
  "with no model, %s mostly decides people's own wording, and hardly ever wrongly",
  async (name, context) => {
    const played = await playWords(
      sgdCases(publicData(context, 'sgd/dev.jsonl')).filter(({ checker }) => checker === name),
    );
    for (const right of ['pass', 'fail']) {
      const cases = played.filter((one) => one.right === right);
      expect(cases.filter(isWrong).length / cases.length).toBeLessThanOrEqual(0.02);
    }
    expect(played.filter((one) => one.passed !== null && !isWrong(one)).length / played.length).toBeGreaterThanOrEqual(
      0.75,
    );
  },
);
