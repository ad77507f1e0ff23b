import { expect, test } from 'vitest';
import { mcnemar } from '../../src/stats/exact.ts';
import { furtherPairs, pairsNeeded, scenariosPerArm, smallestDetectableEffect } from '../../src/stats/size.ts';
import { drawFlip, expectClose, simulate, times } from './support.ts';

test.each([
  { effect: 0.1, discordance: 0.1 },
  { effect: 0.1, discordance: 0.25 },
  { effect: 0.3, discordance: 0.5 },
])('the pairs planned for $effect at discordance $discordance detect it 80% of the time', ({ effect, discordance }) => {
  const pairs = pairsNeeded(effect, discordance);
  const { detected } = simulate((random) => {
    const flips = times(pairs, () => drawFlip((discordance + effect) / 2, (discordance - effect) / 2, random));
    const [gained, lost] = [1, -1].map((sign) => flips.filter((flip) => flip === sign).length);
    return { pairs, detected: mcnemar(gained, lost) < 0.05 };
  });
  expectClose(detected, 0.8, 0.04);
  expectClose(smallestDetectableEffect(pairs, discordance), effect, 0.002);
});

test("large suites agree with Connor's normal formula", () => {
  const normal = ((1.959964 * Math.sqrt(0.3) + 0.841621 * Math.sqrt(0.3 - 0.002 ** 2)) / 0.002) ** 2;
  expectClose(pairsNeeded(-0.002, 0.3) / normal, 1, 0.005);
});

test('nothing is detectable with fewer than six pairs, or without an effect', () => {
  expect(pairsNeeded(1, 0)).toBe(6);
  expect(smallestDetectableEffect(5, 0)).toBeUndefined();
  expect(pairsNeeded(0, 0.2)).toBe(Infinity);
  expect(scenariosPerArm(1, 1)).toBe(Infinity);
});

test('further pairs are those still missing, whatever the size of the steps', () => {
  const missing = pairsNeeded(0.1, 0.1) - 20;
  expect(furtherPairs({ pairs: 20, difference: -0.1, discordance: 0.1 })).toBe(missing);
  expect(furtherPairs({ pairs: 20, difference: 0.1 / 4, discordance: 0.1 / 16 })).toBe(missing);
  expect(furtherPairs({ pairs: 20, difference: 0, discordance: 0.1 })).toBeUndefined();
});
