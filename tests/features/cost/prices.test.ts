import { expect, test } from 'vitest';
import { moneyFor } from '../../../src/run/budget/prices.ts';

const usage = { calls: 1, input_tokens: 4e6, cached_input_tokens: 2e6, cache_write_tokens: 1e6, output_tokens: 1e6 };

test.each([
  [{ input: 10, output: 100, cached_input: 1, cache_write: 12 }, 124],
  [{ input: 10, output: 100 }, 140],
])('cached tokens at %j cost %i', (price, money) => {
  expect(moneyFor(usage, { model: 'm', prices: { m: price } })).toBe(money);
});
