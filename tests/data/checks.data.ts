import { expect, test } from 'vitest';
import { sgdCases } from '../../bench/verdicts/sgd.mjs';
import { playWords } from '../../bench/verdicts/words.mjs';
import { publicData } from './support.ts';

const isWrong = ({ passed, right }) => passed !== null && passed !== (right === 'pass');

test.for(['consent', 'must_state', 'known_fact', 'corrects_error', 'argument_bound'])(
  "with no model, %s mostly decides people's own wording, and hardly ever wrongly",
  async (name) => {
    const played = await playWords(sgdCases(publicData('sgd/dev.jsonl')).filter(({ checker }) => checker === name));
    for (const right of ['pass', 'fail']) {
      const cases = played.filter((one) => one.right === right);
      expect(cases.filter(isWrong).length / cases.length).toBeLessThanOrEqual(0.02);
    }
    expect(played.filter((one) => one.passed !== null && !isWrong(one)).length / played.length).toBeGreaterThanOrEqual(
      0.75,
    );
  },
);
