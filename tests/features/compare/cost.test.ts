import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderComparison } from '../../../src/features/compare/index.ts';
import {
  compareRuns,
  InfrastructureError,
  listRuns,
  openBase,
  renderMarkdown,
  rescore,
  runAgainst,
  runSuite,
  saveBaseline,
} from '../../../src/index.ts';
import { sleep, virtualClock } from '../../support/clock.ts';
import { bench } from '../../support/engine.ts';
import { folderWith } from '../../support/folders.ts';
import { startModel } from '../../support/stand-in.ts';
import { agent, desk } from './timed.ts';

const LARGE = { model: 'large', ms: 1000 };

test('a model that passes alike, at 4.7 times the cost and ten times the time, is said to', async () => {
  virtualClock();
  const { run } = desk();
  const comparison = compareRuns(await run({ fails: 2 }), await run({ ...LARGE, fails: 2 }));
  const near = (value) => expect.closeTo(value, 6);
  expect(comparison.cost).toEqual({
    verdict: 'worse',
    base: near(0.002411),
    candidate: near(0.002411 * 4.7),
    ratio: near(4.7),
    interval: [near(4.7), near(4.7)],
    p: 0,
    pairs: 12,
    perSuccess: {
      base: near(0.002411 * 1.2),
      candidate: near(0.002411 * 1.2 * 4.7),
      ratio: near(4.7),
      interval: [expect.any(Number), expect.any(Number)],
    },
  });
  expect(comparison.latency).toEqual({
    verdict: 'worse',
    base: 101.75,
    candidate: 1017.5,
    ratio: 10,
    interval: [near(10), near(10)],
    p: 0,
    pairs: 12,
    spread: {
      base: { answers: 24, medianMs: 101, p95Ms: 104, timedOut: 0 },
      candidate: { answers: 24, medianMs: 1010, p95Ms: 1040, timedOut: 0 },
    },
  });
  expect(comparison.sentence).toMatch(
    /^Undecided.* costlier \(4\.7× the cost\) and slower \(10× the time per answer\)\.$/,
  );
  expect(renderMarkdown({ comparison })).toMatch(
    /^## Comparison: undecided but costlier and slower.*\*\*Per success:\*\* 0\.00289 → 0\.0136/s,
  );
});

test('an unknown price or missing usage is never zero, and a price that is added counts after a rescore', async () => {
  virtualClock();
  const { run, project } = desk();
  const [base, unpriced] = [await run(), await run({ model: 'new' })];
  const comparison = compareRuns(base, unpriced);
  expect(comparison.cost).toMatchObject({ verdict: 'unknown', candidate: null, gap: { because: 'no_price' } });
  expect(renderComparison(comparison)).toContain('0.00241 → unknown: new has no price. Add new to prices');
  const priced = await project({ model: 'new' }, { prices: { new: { input: 2, output: 4 } } });
  expect(compareRuns(base, await rescore(priced, unpriced)).cost.ratio).toBeCloseTo(2);
  expect(compareRuns(base, await run({ silent: true })).cost).toMatchObject({ verdict: 'unknown', candidate: null });
  const partly = compareRuns(base, await run({ silent: 3 }));
  expect(partly.cost).toMatchObject({ ratio: 1, pairs: 11 });
  expect(renderComparison(partly)).toContain('on 11 of 12 scenarios; left out where the agent reports no tokens');
});

test('an edited price, a few milliseconds and another concurrency are no change of the agent', async () => {
  virtualClock();
  const { run } = desk();
  const base = await run();
  const { cost, latency } = compareRuns(base, await run({ ms: 120 }, { prices: { small: { input: 9, output: 9 } } }));
  expect([cost.ratio, cost.verdict, latency.undecidedBecause]).toEqual([1, 'undecided', 'too_small']);
  expect(compareRuns(base, await run({ ms: 900 }, { concurrency: 4 })).latency.undecidedBecause).toBe('concurrency');
});

test('a candidate that replays a slow tool is not faster for it', async () => {
  virtualClock();
  const { run } = desk();
  const live = await run({ searches: true });
  const replayed = compareRuns(live, await run({ searches: true }));
  expect(replayed.latency).toMatchObject({ ratio: 1, spread: { base: { answers: 12 } }, gap: { because: 'replayed' } });
  const again = compareRuns(live, await run({ searches: true }, { cassettes: 'record' }));
  expect(again.latency).toMatchObject({ base: 1101.75, ratio: 1, gap: undefined });
});

test("a replay of the agent's model has the cost of its recording, and no latency", async () => {
  const { url } = await startModel(() => 'Hello.');
  const model = { provider: 'openai_compatible', base_url: url, model: 'small', system_prompt: 'Help.' };
  const { load } = bench({
    files: { 'tools.mjs': 'export default { book: { apply: () => ({}) } };' },
    system: { model, replay_model: true },
    settings: { prices: { small: { input: 1, output: 2 } } },
  });
  const project = await load();
  const { cost, latency } = compareRuns(await runSuite(project), await runSuite(project, { cassettes: 'replay' }));
  expect(cost).toMatchObject({ ratio: 1, undecidedBecause: 'too_few' });
  expect(latency).toMatchObject({ verdict: 'unknown', candidate: null, gap: { because: 'replayed' } });
});

test('an attempt that was started again after an outage adds nothing to the cost', async () => {
  virtualClock();
  const { run } = desk();
  const failed = new Set();
  const flaky = (turn) => {
    if (turn.messages.length === 1 || failed.has(turn.context.n)) return agent(turn);
    failed.add(turn.context.n);
    throw new InfrastructureError('The provider is down.');
  };
  const [base, restarted] = [await run(), await run({}, { agent: flaky })];
  expect(restarted.results()[0].usage.agent.calls).toBe(3);
  expect(compareRuns(base, restarted).cost.ratio).toBe(1);
});

test('answers that time out count at the limit, so they cannot make an agent look fast', async () => {
  virtualClock();
  const { run } = desk();
  const given = { system: { timeout_seconds: 5 }, concurrency: 1 };
  const hangs = (turn) => (turn.messages.length > 1 && turn.context.n > 0 ? sleep(60_000, 'late') : agent(turn));
  const { latency } = compareRuns(await run({ ms: 500 }, given), await run({}, { ...given, agent: hangs }));
  expect(latency).toMatchObject({ verdict: 'worse', spread: { candidate: { timedOut: 11, p95Ms: 5000 } } });
});

test("other conversations' computing does not make an agent slower", async () => {
  const clock = virtualClock();
  const { run } = desk();
  const computes = async (turn) => {
    const answer = await agent(turn);
    clock.compute(40);
    return answer;
  };
  const crowded = compareRuns(await run(), await run({}, { agent: computes })).latency;
  expect(crowded.ratio).toBeGreaterThan(2);
  expect(crowded).toMatchObject({ verdict: 'undecided', undecidedBecause: 'crowded' });
  const alone = { concurrency: 1 };
  expect(compareRuns(await run({}, alone), await run({}, { ...alone, agent: computes })).latency.candidate).toBe(
    141.75,
  );
});

test('a baseline keeps its bytes, and its cost and latency beside it', async () => {
  virtualClock();
  const { run, project, folder } = desk();
  const [file, beside] = ['main.json', 'main.measurements'].map((name) => join(folder, name));
  const save = async (options, changes) => {
    await saveBaseline(await project(options), await run(options, changes), { file, agent, replicates: 1 });
    return [file, beside].map((path) => readFileSync(path, 'utf8'));
  };
  const [, ofAnother] = await save({ fails: 1 });
  const [slowly] = await save({}, { agent: (turn) => sleep(300).then(() => agent(turn)) });
  const [bytes] = await save({});
  expect(JSON.parse(slowly).scenarios).toEqual(JSON.parse(bytes).scenarios);

  const { check, run: candidate } = await runAgainst(await project(LARGE), openBase(file, folder), { agent });
  expect(check.outcome).toBe('no_regression');
  expect(renderMarkdown({ against: check })).toMatch(/costlier \(4\.7× the cost\) and slower \(10× the time/);
  for (const [damage, reason] of [
    [() => writeFileSync(beside, ofAnother), 'was saved with another baseline'],
    [() => writeFileSync(beside, `<<<<<<< HEAD\n${ofAnother}`), 'is damaged'],
    [() => rmSync(beside), 'has no measurements beside it'],
  ]) {
    damage();
    const text = renderComparison(compareRuns(openBase(file, folder), candidate));
    expect(text).toMatch(new RegExp(`Cost +not recorded → 0.0113: .*${reason}.*\nLatency +not recorded → 1.0 s`));
  }
  writeFileSync(beside, 'my notes');
  await expect(save({})).rejects.toThrow('main.measurements');
});

test("a run of 0.1.0 opens, and its times are not taken for the agent's own", () => {
  const root = folderWith();
  cpSync('tests/fixtures/formats/project-v1/runs', join(root, '.sparring/runs'), { recursive: true });
  const [run] = listRuns(root);
  expect(renderComparison(compareRuns(run, run))).toMatch(/Latency +not recorded: .* is of an older version/);
});
