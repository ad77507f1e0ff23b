import { expect, test } from 'vitest';
import { cohenKappa, fleissKappa } from '../../src/stats/kappa.ts';
import { pick } from '../../src/stats/random.ts';
import { correctedRate } from '../../src/stats/strata.ts';
import { covers, drawTally, expectClose, repeat, simulate, stratum, times } from './support.ts';

const ratedPasses = stratum(true, 52, { accepted: 19, rejected: 11 });
const width = ({ interval: [low, high] }) => high - low;

test('52 passes of 60, with 11 of 30 rejected and the failures confirmed, correct to 54.9%', () => {
  const items = [...ratedPasses, ...stratum(false, 8, { rejected: 8 })];
  expectClose(correctedRate(items).rate, 0.549, 0.0005);
  expect(correctedRate(items.toReversed())).toEqual(correctedRate(items));
});

test('an unlabelled stratum gives bounds, inside a wider interval', () => {
  const { rate, bounds, interval } = correctedRate([...ratedPasses, ...stratum(false, 8)]);
  expect(rate).toBeUndefined();
  expectClose(bounds, [(52 * 19) / 1800, (52 * 19) / 1800 + 8 / 60]);
  expect(interval[0]).toBeLessThan(bounds[0] - 0.1);
  expect(interval[1]).toBeGreaterThan(bounds[1] + 0.1);
  expect(correctedRate([])).toEqual({ rate: undefined, bounds: [0, 1], interval: [0, 1] });
});

test('an empty stratum needs no labels', () => {
  const { rate, interval } = correctedRate(stratum(true, 40, { accepted: 30 }));
  expect([rate, interval[1]]).toEqual([1, 1]);
  expect(interval[0]).toBeLessThan(0.93);
});

test('copies within a cluster add no certainty', () => {
  const items = [...ratedPasses, ...stratum(false, 8, { rejected: 8 })];
  expectClose(width(correctedRate([...items, ...items, ...items])), width(correctedRate(items)));
});

test('kappa weighs each stratum by its size, not by its labels', () => {
  const sampled = [
    ...stratum(true, 90, { accepted: 8, rejected: 2 }),
    ...stratum(false, 10, { accepted: 1, rejected: 9 }),
  ];
  // In full: 81 of 100 agree, and 0.9 * 0.73 + 0.1 * 0.27 would by chance.
  expectClose(cohenKappa(sampled).kappa, (0.81 - 0.684) / (1 - 0.684));
});

test.each([
  ['no_labels', cohenKappa([...stratum(true, 5), ...stratum(false, 5)])],
  ['verdict_never_varies', cohenKappa(ratedPasses)],
  ['unlabelled_stratum', cohenKappa([...ratedPasses, ...stratum(false, 8)])],
  ['labels_never_vary', cohenKappa([...stratum(true, 5, { accepted: 5 }), ...stratum(false, 5, { accepted: 2 })])],
  ['no_labels', fleissKappa([])],
  ['one_rater', fleissKappa([0, 1].map((passed) => ({ passed, of: 1 })))],
  ['labels_never_vary', fleissKappa(repeat(5, { passed: 3, of: 3 }))],
])('kappa is undefined: %s', (reason, result) => {
  expect(result).toEqual({ kappa: undefined, reason });
});

test('perfect agreement on ten items is not certainty', () => {
  const { kappa, interval } = fleissKappa(times(10, (item) => ({ passed: 2 * (item % 2), of: 2 })));
  expect([kappa, interval[1]]).toEqual([1, 1]);
  expect(interval[0]).toBeLessThan(0.7);
});

test.each([
  { size: 60, labels: 30, passShare: 0.8, ifPassed: 0.65, ifFailed: 0.1 },
  { size: 200, labels: 25, passShare: 0.6, ifPassed: 0.95, ifFailed: 0.05 },
])(
  "the corrected rate and Cohen's kappa are covered on $size items",
  ({ size, labels, passShare, ifPassed, ifFailed }) => {
    const rate = passShare * ifPassed + (1 - passShare) * ifFailed;
    const byChance = passShare * rate + (1 - passShare) * (1 - rate);
    const kappa = (passShare * ifPassed + (1 - passShare) * (1 - ifFailed) - byChance) / (1 - byChance);
    const { rateCovered, kappaCovered } = simulate((random) => {
      const labelled = (passed, count, acceptance) => {
        const { passed: accepted, of } = drawTally(Math.min(labels, count), acceptance, random);
        return stratum(passed, count, { accepted, rejected: of - accepted });
      };
      const passes = drawTally(size, passShare, random).passed;
      const items = [...labelled(true, passes, ifPassed), ...labelled(false, size - passes, ifFailed)];
      return {
        rateCovered: covers(correctedRate(items).interval, rate),
        kappaCovered: covers(cohenKappa(items).interval ?? [-1, 1], kappa),
      };
    });
    expect(rateCovered).toBeGreaterThanOrEqual(0.93);
    expect(kappaCovered).toBeGreaterThanOrEqual(0.93);
  },
);

test.each([
  { raters: [3], slip: 0.05 },
  { raters: [1, 2, 3], slip: 0.25 },
])("Fleiss' kappa is covered on 30 items with $raters raters who slip at $slip", ({ raters, slip }) => {
  const rate = 0.7 * (1 - slip) + 0.3 * slip;
  const kappa = 1 - (slip * (1 - slip)) / (rate * (1 - rate));
  const { covered } = simulate((random) => {
    const votes = times(30, () => drawTally(pick(raters, random), random() < 0.7 ? 1 - slip : slip, random));
    return { covered: covers(fleissKappa(votes).interval ?? [-1, 1], kappa) };
  });
  expect(covered).toBeGreaterThanOrEqual(0.93);
});
