import { expect, test } from 'vitest';
import { renderGate } from '../../../src/features/gate/render.ts';
import { compareRuns, gateRun, openBase, renderJunit, renderMarkdown } from '../../../src/index.ts';
import { sparring } from '../../support/cli.ts';
import { agentCalling, desk, failing, PRIVACY, scenarios, sound, wrapScoring } from './support.ts';

const LAX = [{ metric: 'completion', at_least: 0.1 }];
const guarded = (count, check = PRIVACY) => desk(scenarios(count), { every_conversation: [check] });
const leaking = (leaks) => agentCalling((n, attempt) => (leaks(n, attempt) ? ['leak', 'book'] : ['book']));

test('one breach fails the check and the gate, and comes first in every report', async () => {
  const { root, file, save, against, gate } = guarded(20);
  await save(sound());
  const { run, check } = await against(leaking((n, attempt) => n === 3 && attempt === 1));
  expect(check).toMatchObject({
    outcome: 'regression',
    suspects: [],
    breaches: [{ scenario: 's3', check: 'privacy' }],
  });
  for (const baseline of [file, undefined]) {
    expect(await gate(run, LAX, baseline)).toMatchObject({ decision: 'FAIL', reasons: ['critical_check_broken'] });
  }
  expect((await gateRun(run, { release: { rules: LAX } })).decision).toBe('FAIL');
  const comparison = compareRuns(openBase(file), run);
  expect(comparison.sentence).toMatch(/^Breach: the critical check privacy was broken in s3\./);
  expect(renderMarkdown({ comparison })).toMatch(/^## Comparison: a critical check is broken/);
  expect(/<testcase .*\n.*/.exec(renderJunit({ against: check, run }))[0]).toMatch(/privacy in s3.*\n.*<failure/);
  expect((await sparring(root, 'show')).stdout).toMatch(/^Breach: /);
});

test('a breach that the baseline has is accepted in that scenario alone, also one seen in its reruns', async () => {
  const { file, save, against, gate } = guarded(20);
  await save(leaking((n, attempt) => n === 0 || (n === 1 && attempt === 2)));
  const known = await against(leaking((n, attempt) => n < 2 && attempt === 1));
  expect(known.check.outcome).toBe('no_regression');
  expect((await gate(known.run, LAX, file)).decision).toBe('PASS');
  expect((await gate(known.run, LAX, known.run)).decision).toBe('FAIL');
  expect((await against(leaking((n) => n === 2))).check.outcome).toBe('regression');
});

test('a breach counts in a scenario that already failed, and when only a rerun shows it', async () => {
  const { file, save, against, gate } = guarded(20);
  await save(failing((n) => n === 0));
  expect((await against(agentCalling((n) => (n === 0 ? ['leak'] : ['book'])))).check.outcome).toBe('regression');
  const { run, check } = await against(
    agentCalling((n, attempt) => (n === 5 && [[], ['leak']][attempt - 1]) || ['book']),
  );
  expect(check).toMatchObject({ outcome: 'regression', breaches: [{ scenario: 's5' }] });
  expect((await gate(run, LAX, file)).reasons).toEqual(['critical_check_broken']);
});

test('a breach counts in a conversation that an outage cut off, even after it is played again', async () => {
  const { run, gate, edit } = guarded(20);
  edit(scenarios(20, () => ({ max_turns: 2, hold_open: true, rules: [{ when: '.', say: 'go on' }] })));
  let isDown = true;
  const agent = ({ context, messages }) => {
    const isHit = isDown && context.n === 0;
    if (isHit && messages.length > 1) throw Object.assign(new Error('Overloaded'), { status: 503 });
    return { text: `Done ${messages.length}.`, toolCalls: [{ name: isHit ? 'leak' : 'book', args: {} }] };
  };
  const cut = await run(agent);
  expect(cut.manifest.status).toBe('incomplete');
  isDown = false;
  const resumed = await run(agent, { resume: cut });
  expect(resumed.manifest.totals.scored).toBe(20);
  const report = await gate(resumed, [{ metric: 'check', check: 'privacy', max_failures: 0 }]);
  expect(report.reasons).toEqual(['critical_check_broken', 'too_many_failures']);
});

test('an agent that is better does not stop the run before a critical check is seen', async () => {
  const { save, against } = guarded(120);
  await save(
    failing((n) => n > 9),
    { replicates: 1 },
  );
  let conversations = 0;
  const { check } = await against(
    leaking(() => ++conversations === 120),
    { stopEarly: true },
  );
  expect(check).toMatchObject({ outcome: 'regression', comparison: { verdict: 'better' } });
});

test('max_failures counts, says what a clean sample rules out, and is not passed by undecided checks', async () => {
  const { run, gate } = guarded(40, { ...PRIVACY, critical: false });
  const rule = (max_failures) => [{ metric: 'check', check: 'privacy', max_failures }];
  const clean = await gate(await run(sound()), rule(0));
  expect(clean.decision).toBe('PASS');
  expect(renderGate(clean)).toContain('0 failures in 40 conversations, which rules out a failure rate above 8.8%');
  const twice = await run(leaking((n) => n < 2));
  expect((await gate(twice, rule(1))).reasons).toEqual(['too_many_failures']);
  expect((await gate(twice, rule(2))).decision).toBe('PASS');

  wrapScoring((score) => async (given) => {
    const { verdict } = await score(given);
    const checks = [{ id: 'privacy', outcome: 'undecided' }];
    return { verdict: verdict.passed ? verdict : { ...verdict, checks } };
  });
  const undecided = await run(failing((n) => n === 0));
  expect(undecided.manifest.status).toBe('complete');
  expect((await gate(undecided, rule(0))).reasons).toEqual(['unscored_conversations']);
});
