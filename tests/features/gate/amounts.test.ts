import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderGate } from '../../../src/features/gate/index.ts';
import { gateRun, saveBaseline } from '../../../src/index.ts';
import { sleep, virtualClock } from '../../support/clock.ts';
import { writeFiles } from '../../support/folders.ts';
import { blocksOf } from '../../support/pages.ts';
import { agent, desk } from '../compare/timed.ts';

const P95 = { metric: 'latency', quantile: 0.95, at_most: '4s' };
const MEAN = { metric: 'latency', at_most: '4s' };
const rise = (metric, more) => ({ metric, no_worse_than_baseline_by: '20%', ...more });

const gate = (run, rules, baseline) =>
  gateRun(run, { release: { require_validated_evaluators: false, rules: [rules].flat() }, baseline, project: false });

/** For each rule, PASS, FAIL or why neither. */
async function outcomes(...args) {
  const { rules } = await gate(...args);
  return rules.map(({ decision, reasons }) => (decision.length === 4 ? decision : reasons.join()));
}

test("the manual's rules pass an agent that keeps to them, and fail one that does not", async () => {
  virtualClock();
  const { run, folder } = desk(73);
  const { content } = blocksOf(readFileSync('docs/reference/release.md', 'utf8')).find(
    ({ file }) => file === 'release.yaml',
  );
  writeFiles(folder, { 'release.yaml': `require_validated_evaluators: false\n${content}` });
  const baseline = await run();
  const decide = async (options) => gateRun(await run(options), { baseline, project: false });
  expect((await decide({ ms: 3000, tokens: 1100 })).decision).toBe('PASS');
  const failed = await decide({ ms: 5000, model: 'large' });
  expect(failed.rules.map(({ decision }) => decision)).toEqual(['FAIL', 'FAIL', 'PASS']);
  expect(renderGate(failed)).toMatch(
    /FAIL {2}p95 latency at most 4 s\n {2}over 73 scenarios: 5\.2 s, .*by 20%\n.*4\.7×/s,
  );
});

test('a small suite can fail a quantile, and is told the size that could pass it', async () => {
  virtualClock();
  const { run } = desk();
  expect(await outcomes(await run({ ms: 5000 }), [P95, MEAN])).toEqual(['FAIL', 'FAIL']);
  const quick = await run();
  expect(await outcomes(quick, [P95, MEAN, { ...P95, quantile: 0.5 }])).toEqual(['suite_too_small', 'PASS', 'PASS']);
  expect((await gate(quick, P95)).nextSteps[0]).toContain('at least 73 scenarios');
});

test('a rise is judged against its margin, and a few milliseconds never fail', async () => {
  virtualClock();
  const { run } = desk();
  const rules = [rise('cost'), rise('latency'), rise('latency', { quantile: 0.5 })];
  const base = await run({ ms: 1000 });
  expect(await outcomes(await run({ ms: 1150, tokens: 1150 }), rules, base)).toEqual(['PASS', 'PASS', 'PASS']);
  expect(await outcomes(await run({ ms: 1300, tokens: 1300 }), rules, base)).toEqual(['FAIL', 'FAIL', 'FAIL']);
  expect(await outcomes(await run({ ms: 1300 }, { concurrency: 3 }), rules[1], base)).toEqual([
    'baseline_not_comparable',
  ]);
  const instant = await run({ ms: 0 });
  const after = async (ms) => (await outcomes(await run({ ms }), rules[1], instant))[0];
  expect([await after(3), await after(30), await after(300)]).toEqual(['PASS', 'within_noise_floor', 'FAIL']);
});

test('a free model passes against itself, and a paid one fails against it', async () => {
  virtualClock();
  const { run } = desk();
  const free = () => run({ model: 'local' }, { prices: { local: { input: 0, output: 0 } } });
  const base = await free();
  expect(await outcomes(await free(), rise('cost', { at_most: 0 }), base)).toEqual(['PASS', 'PASS']);
  expect(await outcomes(await run(), rise('cost'), base)).toEqual(['FAIL']);
});

test('what was replayed, unpriced, unreported or timed out never passes', async () => {
  virtualClock();
  const { run } = desk();
  const rules = [MEAN, { ...P95, quantile: 0.6 }, rise('latency')];
  const base = await run({ searches: true });
  const replayed = await run({ searches: true });
  expect(await outcomes(replayed, rules, base)).toEqual(['not_measured', 'not_measured', 'not_measured']);
  expect((await gate(replayed, MEAN)).nextSteps[0]).toContain('sparring run --record');
  expect(await outcomes(await run({ searches: true }, { cassettes: 'record' }), rules, base)).toEqual([
    'PASS',
    'PASS',
    'PASS',
  ]);
  for (const options of [{ model: 'unpriced' }, { silent: true }, { silent: 3 }]) {
    expect(await outcomes(await run(options), rise('cost', { at_most: 1 }), base)).toEqual([
      'not_measured',
      'not_measured',
    ]);
  }
  expect(await outcomes(await run({ silent: 3 }), { metric: 'cost', at_most: 0.001 })).toEqual(['FAIL']);
  const hangs = (turn) => (turn.context.n % 2 ? sleep(60_000, 'late') : agent(turn));
  const timedOut = await run({}, { agent: hangs, system: { timeout_seconds: 1 }, concurrency: 1 });
  expect(await outcomes(timedOut, rules.slice(0, 2))).toEqual(['not_measured', 'not_measured']);
});

test("other conversations' computing fails no rule", async () => {
  const clock = virtualClock();
  const { run } = desk();
  const computes = (turn) => agent(turn).finally(() => clock.compute(100));
  const rules = [{ ...MEAN, at_most: '250ms' }, { ...P95, at_most: '250ms' }, rise('latency')];
  const found = await outcomes(await run({}, { agent: computes }), rules, await run());
  expect(found).toEqual(['not_measured', 'not_measured', 'not_measured']);
});

test('a baseline file serves, and shows a limit that was raised since', async () => {
  virtualClock();
  const { run, project, folder } = desk();
  const file = join(folder, 'main.json');
  const release = { require_validated_evaluators: false, rules: [{ ...MEAN, at_most: '900ms' }, rise('cost')] };
  await saveBaseline(await project(), await run(), { file, release, replicates: 1 });
  const report = await gate(
    await run({ tokens: 1300 }),
    [MEAN, rise('cost', { no_worse_than_baseline_by: 0.5 })],
    file,
  );
  expect(report.decision).toBe('PASS');
  expect(report.relaxed).toEqual([
    '"mean latency at most 900 ms" is now "at most 4 s"',
    '"cost no worse than the baseline by 20%" is now "no worse than the baseline by 50%"',
  ]);
});

test.each([
  [{ metric: 'latency', at_most: 4 }, 'with its unit, such as 4s'],
  [{ ...P95, quantile: 95 }, 'such as 0.95'],
  [{ metric: 'cost', no_worse_than_baseline_by: 20 }, 'such as 20%'],
  [{ metric: 'cost' }, 'Give the rule a limit'],
])('%j is refused with the fix', async (rule, message) => {
  await expect(gate({ root: '.' }, rule)).rejects.toThrow(message);
});
