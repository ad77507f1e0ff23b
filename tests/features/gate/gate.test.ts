import { join } from 'node:path';
import { toJsonSchema } from '@valibot/to-json-schema';
import { expect, test } from 'vitest';
import { gateRun } from '../../../src/features/gate/index.ts';
import { releaseSchema } from '../../../src/features/gate/release.ts';
import { renderGate } from '../../../src/features/gate/render.ts';
import { drawSample } from '../../../src/features/labels/index.ts';
import { writeNoiseFloor } from '../../../src/features/noise/file.ts';
import { renderHeadline, summarize } from '../../../src/features/summary/index.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { REALISM, rate, storeRun } from '../labels/support.ts';

const UNSURE = 'INSUFFICIENT_EVIDENCE';
const always = () => true;
const first = (count) => (index) => index < count;
const completion = (at_least) => ({ metric: 'completion', at_least });
const noWorse = (margin, rule = { metric: 'completion' }) => ({ ...rule, no_worse_than_baseline_by: margin });
const run = (...args) => storeRun(folderWith(), ...args);

function gate(stored, rules, baseline) {
  return gateRun(stored, { release: { require_validated_evaluators: false, rules: [rules].flat() }, baseline });
}

async function outcome(...args) {
  const { decision, reasons } = await gate(...args);
  return [decision, ...reasons];
}

function against(size, before, after, rule, options) {
  const root = folderWith();
  const base = storeRun(root, size, before, { replicates: options?.replicates });
  return outcome(storeRun(root, size, after, { agent: 'a2', ...options }), rule, base);
}

test.each([
  [26, 0.7, ['PASS']],
  [25, 0.7, [UNSURE, 'interval_too_wide']],
  [17, 0.7, [UNSURE, 'interval_too_wide']],
  [16, 0.7, ['FAIL', 'below_minimum']],
  [30, 0.9, [UNSURE, 'suite_too_small']],
  [30, 1, [UNSURE, 'suite_too_small']],
  [29, 1, ['FAIL', 'below_minimum']],
])('%i of 30 against a minimum of %f', async (passed, limit, expected) => {
  expect(await outcome(run(30, first(passed)), completion(limit))).toEqual(expected);
});

test('the size that it asks for is the least that can pass', async () => {
  expect((await gate(run(30, always), completion(0.9))).nextSteps[0]).toContain('at least 35 scenarios');
  expect(await outcome(run(34, always), completion(0.9))).toEqual([UNSURE, 'suite_too_small']);
  expect(await outcome(run(35, always), completion(0.9))).toEqual(['PASS']);
});

test('one failing rule decides, and the waiver is stated', async () => {
  const report = await gate(run(30, first(20)), [completion(0.1), completion(0.7), completion(0.95)]);
  expect(report.rules.map(({ decision }) => decision)).toEqual(['PASS', UNSURE, 'FAIL']);
  expect(report).toMatchObject({ decision: 'FAIL', reasons: ['below_minimum', 'interval_too_wide'] });
  expect(renderGate(report)).toMatch(/require_validated_evaluators is false.*No noise floor is stored/s);
});

test.each([null, undefined])('conversations that are %s count against either decision', async (missing) => {
  const some = (scored, passes) => run(40, (index) => (index < scored ? passes : missing));
  expect(await outcome(some(25, true), completion(0.7))).toEqual([UNSURE, 'unscored_conversations']);
  expect(await outcome(some(10, false), completion(0.7))).toEqual([UNSURE, 'unscored_conversations']);
  expect(await outcome(some(0, true), completion(0.7))).toEqual([UNSURE, 'unscored_conversations']);
  expect(await outcome(some(39, true), completion(0.7))).toEqual(['PASS']);
  expect(await outcome(some(39, false), completion(0.7))).toEqual(['FAIL', 'below_minimum']);
  const stalls = { metric: 'ending', ending: 'stalled', at_most: 0.2 };
  expect(await outcome(some(25, true), stalls)).toEqual([UNSURE, 'unscored_conversations']);
});

test('an unfinished run is told to finish, and not to add scenarios', async () => {
  const unfinished = run(40, (index) => (index < 2 ? true : undefined));
  expect(await outcome(unfinished, completion(0.5))).toEqual([UNSURE, 'unscored_conversations']);
});

test.each([
  [{ selection: { tags: ['easy'] } }, 'filtered_run', 'FAIL'],
  [{ status: 'stopped_early' }, 'stopped_early', 'FAIL'],
  [{ selection: { by_outcome: 'earlier' } }, 'selected_by_outcome', UNSURE],
])('a run with %o cannot pass', async (options, code, whenBad) => {
  expect(await outcome(run(40, always, options), completion(0.5))).toEqual([UNSURE, code]);
  expect((await gate(run(40, first(0), options), completion(0.5))).decision).toBe(whenBad);
});

test('replicates do not count as scenarios, and pass^k needs enough of them', async () => {
  expect(await outcome(run(3, always, { replicates: 50 }), completion(0.7))).toEqual([UNSURE, 'suite_too_small']);
  const flaky = run(60, (_, replicate) => replicate < 2, { replicates: 4 });
  const { rules } = await gate(
    flaky,
    [2, 5].map((k) => ({ metric: 'pass_k', k, at_least: 0.3 })),
  );
  expect(rules[0]).toMatchObject({ decision: 'FAIL', figures: { value: expect.closeTo(1 / 6), scenarios: 60 } });
  expect(rules[1].reasons).toEqual(['too_few_replicates']);
});

test('each metric counts its own conversations', async () => {
  const cap = (index) => ({ id: 'cap', outcome: index < 10 ? 'fail' : index < 30 ? 'pass' : 'not_exercised', turn: 3 });
  const stored = run(
    50,
    (index) =>
      index === 49
        ? null
        : {
            passed: index >= 10,
            ending: index < 4 ? 'stalled' : 'goal_reached',
            goal: { outcome: index < 4 ? 'fail' : 'pass' },
            checks: index < 40 ? [cap(index)] : [],
          },
    { scenario: (index) => ({ tags: index < 20 ? ['refunds'] : [], constraints: index < 40 ? [{ id: 'cap' }] : [] }) },
  );
  const rules = [
    { metric: 'goal' },
    { metric: 'check', check: 'cap' },
    { metric: 'completion', tag: 'refunds' },
    { metric: 'ending', ending: 'stalled' },
    { metric: 'adherence', check: 'cap', at_turn: 2 },
    { metric: 'goal_reached', by_turn: 1 },
    { metric: 'recovery' },
  ];
  const report = await gate(
    stored,
    rules.map((rule) => ({ ...rule, at_least: 0.5 })),
  );
  const counts = report.rules.map(({ figures: f, reasons }) =>
    f ? [f.count.passed, f.count.of, f.unscored] : reasons,
  );
  expect(counts).toEqual([
    [45, 49, 1],
    [20, 30, 0],
    [10, 20, 0],
    [4, 49, 1],
    [30, 30, 0],
    [45, 49, 1],
    ['nothing_to_measure'],
  ]);
  expect(await outcome(stored, { ...rules[3], at_most: 0.01 })).toEqual(['FAIL', 'above_maximum']);
});

test('rules against a baseline', async () => {
  expect(await against(40, first(30), first(30), noWorse(0.1))).toEqual(['PASS']);
  expect(await against(40, first(30), first(15), noWorse(0.1))).toEqual(['FAIL', 'worse_than_baseline']);
  expect(await against(40, first(30), first(27), noWorse(0.1))).toEqual([UNSURE, 'interval_too_wide']);
  // Tango's interval excludes zero here, and the exact test does not.
  expect((await against(40, first(30), first(26), noWorse(0)))[0]).toBe(UNSURE);
  const gappy = (index) => (index < 5 ? null : index < 30);
  expect(await against(40, first(30), gappy, noWorse(0.1))).toEqual([UNSURE, 'unscored_conversations']);
  expect(await against(40, always, always, noWorse(0.1), { user: 'u2' })).toEqual([UNSURE, 'baseline_not_comparable']);
  expect(await outcome(run(40, always), noWorse(0.1))).toEqual([UNSURE, 'no_baseline']);
});

test('against a baseline, more of a bad ending and less reliability are worse', async () => {
  const limits = noWorse(0.1, { metric: 'ending', ending: 'turn_limit' });
  expect(await against(40, always, first(20), limits)).toEqual(['FAIL', 'worse_than_baseline']);
  expect(await against(40, first(20), always, limits)).toEqual(['PASS']);
  const [reliable, options] = [noWorse(0.2, { metric: 'pass_k', k: 3 }), { replicates: 3 }];
  expect(await against(40, always, (_, replicate) => replicate > 0, reliable, options)).toContain('FAIL');
  expect(await against(40, always, always, reliable, options)).toEqual(['PASS']);
});

test('identical results on 40 scenarios leave 8.8 points', async () => {
  const stored = run(40, first(30));
  const text = renderGate(await gate(stored, noWorse(0.05), storeRun(stored.root, 40, first(30))));
  expect(text).toMatch(/suite_too_small.*8\.8 points.*at least 73 scenarios/s);
});

test('a decision must clear the stored noise floor', async () => {
  const root = folderWith();
  const [base, worse] = [storeRun(root, 40, always), storeRun(root, 40, first(28))];
  const decisions = async () => [await outcome(worse, noWorse(0.1), base), await outcome(worse, completion(0.5))];
  expect(await decisions()).toEqual([['FAIL', 'worse_than_baseline'], ['PASS']]);
  const flaky = Array.from({ length: 12 }, (_, index) => ({ id: `s${39 - index}`, passed: [1, 0] }));
  const { suite_digest, replicates, system, instrument } = base.manifest;
  const replayed = { passed: [40, 28], moved: { agent: 12, user: 0, tools: 0, verdict: 0 }, flaky };
  const file = join(root, 'noise/desk.json');
  writeNoiseFloor({ file, suite_digest, replicates, system, instrument, scenarios: 40, replayed });
  expect(await decisions()).toEqual(Array(2).fill([UNSURE, 'within_noise_floor']));
  expect(renderGate(await gate(worse, completion(0.5)))).toContain('Noise floor: 12 scenarios');
});

test('no rule over simulated users is decided until they are validated', async () => {
  const stored = run(30, first(29));
  const decide = (settings) => gateRun(stored, { release: { rules: [completion(0.5), completion(1)], ...settings } });
  const withheld = { decision: UNSURE, reasons: ['simulated_user_not_validated'] };
  expect((await decide()).rules).toMatchObject([withheld, { ...withheld, onFigures: 'FAIL' }]);
  rate(stored.root, drawSample(stored, REALISM));
  expect((await decide()).rules).toMatchObject([{ decision: 'PASS' }, { decision: 'FAIL' }]);
  expect(await decide({ minimum_simulated_user_realism: 0.9 })).toMatchObject(withheld);
});

test("a rule needs kappa only where it rests on a model's verdict", async () => {
  const checks = (passed) => [
    { id: 'tone', outcome: passed ? 'pass' : 'fail', judged: true },
    { id: 'cap', outcome: 'pass' },
  ];
  const stored = run(40, (index) => ({ passed: index < 25, checks: checks(index < 25) }), {
    simulated_user: undefined,
  });
  const metrics = [{ metric: 'completion' }, { metric: 'check', check: 'tone' }, { metric: 'check', check: 'cap' }];
  const rules = metrics.map((rule) => ({ ...rule, at_least: 0.3 }));
  const codes = async (settings) =>
    (await gateRun(stored, { release: { rules, ...settings } })).rules.map(({ reasons }) => reasons.join());
  expect(await codes()).toEqual(['evaluator_not_calibrated', 'evaluator_not_calibrated', '']);
  rate(stored.root, drawSample(stored, 'tone'), ({ verdict }, index) => verdict !== index < 10);
  expect(await codes()).toEqual(['kappa_below_minimum', 'kappa_below_minimum', '']);
  expect(await codes({ minimum_kappa: 0.4 })).toEqual(['', '', '']);
  rate(stored.root, drawSample(stored, 'passed'), ({ verdict }, index) => verdict !== index < 20);
  expect(await codes({ minimum_kappa: 0.4 })).toEqual(['kappa_below_minimum', '', '']);
});

test.each([
  ['rules: [{ metric: completion, at_least: 70 }]', /release\.yaml:1: rules\[0\]\.at_least: .*0\.7 for 70%/],
  ['rules: [{ metric: completoin, at_least: 0.7 }]', /Did you mean "completion"/],
  ['rules: [{ metric: completion }]', /Give the rule a limit/],
  ['rules: [{ metric: pass_k, at_least: 0.5 }]', /rules\[0\]\.k: This is missing/],
  ['rules:\n  - { metric: check, check: cap, at_least: 0.5 }', /yaml:2: .*No scenario has the check "cap"/],
  ['rules: [{ metric: goal, tag: refunds, at_least: 0.5 }]', /No scenario has the tag "refunds"/],
  ['require_validated_evaluator: false', /Did you mean "require_validated_evaluators"/],
  ['rules: []', /at least one rule/],
  ['', /at least one rule/],
])('the release file %j is refused', async (text, message) => {
  const stored = run(1, always);
  writeFiles(stored.root, { 'release.yaml': text });
  await expect(gateRun(stored)).rejects.toThrow(message);
});

test('the release file has a JSON Schema with descriptions', () => {
  const { properties } = toJsonSchema(releaseSchema, { errorMode: 'ignore', typeMode: 'input' });
  expect(properties.minimum_kappa.description).toContain('0.6');
  expect(JSON.stringify(properties.rules)).toContain('The largest drop from the baseline');
});

test('a run cannot pass against itself, or against its own conversations scored again', async () => {
  const root = folderWith();
  const stored = storeRun(root, 40, always);
  const rescored = storeRun(root, 40, always, { rescored_from: stored.id });
  expect(await outcome(stored, noWorse(0.1), stored)).toEqual([UNSURE, 'baseline_not_comparable']);
  expect(await outcome(rescored, noWorse(0.1), stored)).toEqual([UNSURE, 'baseline_not_comparable']);
  expect(await outcome(storeRun(root, 40, always), noWorse(0.1), stored)).toEqual(['PASS']);
});

test('variants of a few scenarios are no larger a suite', async () => {
  const scenario = (index) =>
    index < 5 ? {} : { variant: { of: `s${index % 5}`, kind: `k${Math.floor(index / 5)}` } };
  const varied = run(40, always, { scenario });
  expect(await outcome(varied, completion(0.9))).toEqual([UNSURE, 'suite_too_small']);
  expect(await outcome(varied, completion(0.5))).toEqual(['PASS']);
  expect(summarize(varied).completion).toEqual({ ...summarize(run(5, always)).completion, passed: 40, of: 40 });
});

test('an import without verdicts is to be scored, since it cannot be resumed', async () => {
  const { nextSteps } = await gate(
    run(5, () => null, { imported_from: ['chats.jsonl'] }),
    completion(0.5),
  );
  expect(nextSteps).toEqual([expect.stringContaining('sparring runs rescore')]);
});

test('logs with no goal say nothing of completion, however well they keep their checks', async () => {
  const kept = { passed: true, goal: { outcome: 'undecided' }, checks: [{ id: 'polite', outcome: 'pass' }] };
  const logs = run(40, () => kept, { imported_from: ['chats.jsonl'], simulated_user: undefined });
  expect(await outcome(logs, completion(0.7))).toEqual([UNSURE, 'nothing_to_measure']);
  expect(await outcome(logs, { metric: 'check', check: 'polite', at_least: 0.7 })).toEqual(['PASS']);
  expect(await outcome(logs, { metric: 'goal', at_least: 0.7 })).toEqual([UNSURE, 'nothing_to_measure']);
  const fewStalls = { metric: 'ending', ending: 'stalled', at_most: 0.2 };
  expect(await outcome(logs, fewStalls)).toEqual([UNSURE, 'nothing_to_measure']);
  expect(renderHeadline(summarize(logs))).toContain('no goal');
});

test('a baseline file of a part of the suite cannot pass, though one from before scenarios were added can', async () => {
  const stored = run(50, always);
  const { system, instrument } = stored.manifest;
  const outcomes = [{ count: 1, passed: true, ending: 'goal_reached' }];
  const scenarios = Array.from({ length: 40 }, (_, index) => ({ id: `s${index}`, digest: `d${index}`, outcomes }));
  const part = { file: 'part.json', suite_digest: 'suite', replicates: 1, system, instrument, scenarios };
  expect(await outcome(stored, noWorse(0.1), part)).toEqual([UNSURE, 'filtered_run']);
  expect(await outcome(stored, noWorse(0.1), { ...part, suite_digest: 'smaller' })).toEqual(['PASS']);
});

test.each([
  [{ metric: 'adherence', check: 'cap' }, { checks: [{ id: 'cap', outcome: 'undecided' }] }],
  [{ metric: 'adherence' }, { checks: [{ id: 'cap', outcome: 'undecided' }] }],
  [{ metric: 'goal_reached', by_turn: 1 }, { goal: { outcome: 'undecided' } }],
  [{ metric: 'progress', by_turn: 1, share: 1 }, { goal: { outcome: 'undecided', progress: [1] } }],
])('%j counts what is undecided in a failed conversation as unscored', async (rule, undecided) => {
  const met = { passed: true, goal: { progress: [1] }, checks: [{ id: 'cap', outcome: 'pass' }] };
  const stored = run(80, (index) => (index < 40 ? met : { passed: false, ...undecided }));
  expect(await outcome(stored, { ...rule, at_least: 0.9 })).toEqual([UNSURE, 'unscored_conversations']);
});

test("an unscored conversation counts against a rule on a project's check, though its verdict lists none", async () => {
  const kept = { passed: true, checks: [{ id: 'polite', outcome: 'pass' }] };
  const stored = run(40, (index) => (index < 30 ? kept : null));
  const rule = { metric: 'check', check: 'polite', max_failures: 0 };
  expect(await outcome(stored, rule)).toEqual([UNSURE, 'unscored_conversations']);
});
