import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { normalQuantile } from '../../src/stats/distributions.ts';
import { clopperPearson, mcnemar } from '../../src/stats/exact.ts';
import { wilson } from '../../src/stats/interval.ts';
import { cohenKappa, fleissKappa } from '../../src/stats/kappa.ts';
import { holm } from '../../src/stats/paired.ts';
import { signFlip } from '../../src/stats/permutation.ts';
import { scenariosPerArm } from '../../src/stats/size.ts';
import { tango } from '../../src/stats/tango.ts';
import { expectClose, repeat } from './support.ts';

// Computed by SciPy, statsmodels and scikit-learn, at the versions that the file names.
const reference = JSON.parse(readFileSync(new URL('reference.json', import.meta.url), 'utf8'));

test.each(reference.wilson)('Wilson, $successes of $n at $confidence', ({ successes, n, confidence, interval }) => {
  expectClose(wilson(successes, n, normalQuantile((1 + confidence) / 2)), interval);
});

test.each(reference.clopperPearson)('Clopper-Pearson, $successes of $n at $confidence', (row) => {
  expectClose(clopperPearson(row.successes, row.n, row.confidence), row.interval);
});

test.each(reference.paired)('$gained gained and $lost lost of $n', ({ gained, lost, n, mcnemarExactP, tango95 }) => {
  expectClose(mcnemar(gained, lost) / mcnemarExactP, 1);
  expectClose(tango(gained, lost, n), tango95);
  expectClose(signFlip([...repeat(gained, 0.25), ...repeat(lost, -0.25)]), mcnemarExactP);
});

test.each(reference.scenariosPerIndependentArm)('$a against $b at power $power', ({ a, b, power, n }) => {
  expectClose(scenariosPerArm(a, b, power), n);
});

test.each(reference.cohenKappa)("Cohen's kappa of $kappa", ({ a, b, kappa }) => {
  const items = [...a].map((verdict, index) => ({
    cluster: `${index}`,
    passed: verdict === '1',
    accepted: b[index] === '1',
  }));
  expectClose(cohenKappa(items).kappa, kappa);
});

test.each(reference.fleissKappa)("Fleiss' kappa of $kappa", ({ raters, kappa }) => {
  const votes = [...raters[0]].map((_, item) => ({
    passed: raters.filter((rater) => rater[item] === '1').length,
    of: raters.length,
  }));
  expectClose(fleissKappa(votes).kappa, kappa);
});

test.each(reference.holm)('Holm', ({ p, adjusted }) => {
  expectClose(holm(p), adjusted);
  expect(holm([0.9, 0.6])).toEqual([1, 1]);
});
