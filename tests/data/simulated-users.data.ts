import { expect, test } from 'vitest';
import { besideReal } from '../../src/features/simulated-users/index.ts';
import { importPaths } from '../features/import/support.ts';
import { publicData } from './support.ts';

test("STAR's people write 6 words a message, and tau-bench's simulated users about 17", async () => {
  const star = await importPaths(publicData('star/dialogues'));
  const tau = await importPaths(publicData('tau-bench-airline-gpt4o/gpt-4o-airline.json'));
  const { simulated, real } = besideReal(tau.run, star.run);
  expect(real.messages).toMatchObject({ count: 1245, words: { median: 6 } });
  expect(Math.abs(simulated.messages.words.median - 17)).toBeLessThanOrEqual(1);
});

test('Japanese is counted in words, though it has no spaces', async () => {
  const { run } = await importPaths(publicData('duo-wow/ja'));
  const { messages } = besideReal(run, run).real;
  expect(messages.count).toBe(210);
  expect(messages.words.median).toBeGreaterThan(8);
});
