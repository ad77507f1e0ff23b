import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitWords } from '../../src/util/words.ts';

test('the ASCII shortcut gives the words that the segmenter gives', () => {
  const segmenter = new Intl.Segmenter('und', { granularity: 'word' });
  const text = fc.string({ unit: fc.constantFrom(...`aB17 .,;'-"?\n`), maxLength: 30 });
  const property = fc.property(text, (sample) => {
    const words = [...segmenter.segment(sample.toLowerCase())].filter(({ isWordLike }) => isWordLike);
    expect(splitWords(sample)).toEqual(words.map(({ segment }) => segment));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('Japanese is split into words', () => {
  expect(splitWords('予約を確認します').length).toBeGreaterThan(2);
});
