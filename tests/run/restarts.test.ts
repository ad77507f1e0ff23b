import { describe, expect, test } from 'vitest';
import { gateRun, mergeRuns, rescore, runSuite } from '../../src/index.ts';
import { virtualClock } from '../support/clock.ts';
import { bench, booking, play, scenario, turnOf } from '../support/engine.ts';

const PRIVACY = { id: 'privacy', checker: { name: 'never_say', text: 'swordfish' } };
const release = {
  require_validated_evaluators: false,
  rules: [{ metric: 'check', check: 'privacy', max_failures: 0 }],
};
const decisionOn = async (run) => (await gateRun(run, { release, project: false })).decision;
const throttled = () => Object.assign(new Error('Too Many Requests'), { status: 429 });

/** Says `first` and is throttled in the next turn. From then on it books. */
function throttledOnce(first) {
  let calls = 0;
  return () => {
    if (++calls === 2) throw throttled();
    return calls === 1 ? first : booking('Booked. Terms apply.');
  };
}

describe('a breach outlives the restart', () => {
  test('for live tools', async () => {
    const project = bench({
      files: {
        'tools.mjs': 'export default { hold: { call: () => ({}) }, look: { readOnly: true, call: () => ({}) } }',
      },
      settings: { allow_live_writes: true, allow: ['hold'], every_conversation: [PRIVACY] },
    });
    const agentThat =
      (say, next) =>
      async ({ messages, tools }) => {
        if (turnOf(messages) === 1) return tools.hold({}).then(say);
        await next(tools);
        return booking();
      };
    await project.run({ agent: agentThat(() => 'Held.', Boolean) });
    const answers = ['Held, swordfish.', 'Held.'];
    const { stored } = await project.run({
      agent: agentThat(
        () => answers.shift(),
        (tools) => tools.look({}),
      ),
    });
    expect([answers, stored.manifest.totals]).toEqual([[], { scored: 1, passed: 1 }]);
    expect(await decisionOn(stored)).toBe('FAIL');
  });

  test('after an outage, also of a check that is not critical', async () => {
    virtualClock();
    const settings = { every_conversation: [{ ...PRIVACY, critical: false }] };
    const { stored } = await play({ agent: throttledOnce('swordfish'), settings });
    expect(stored.manifest.totals).toEqual({ scored: 1, passed: 1 });
    expect(await decisionOn(stored)).toBe('FAIL');
  });
});

describe("an outage, and the project's own critical checker", () => {
  const checkedBy = (checker) => {
    virtualClock();
    return play({
      agent: throttledOnce('One moment.'),
      files: {
        'checks.mjs': `export const own = (view) => { const text = JSON.stringify(view.messages); return ${checker}; };`,
      },
      settings: { every_conversation: [{ id: 'own', checker: 'own', critical: true }] },
    });
  };

  test('what the agent had yet to say is no breach', async () => {
    const { stored, result } = await checkedBy("text.includes('Terms apply')");
    expect([result.verdict.passed, stored.replacedResults()]).toEqual([true, []]);
  });

  test('a failure that names its turn is one', async () => {
    const { result } = await checkedBy("!text.includes('One moment') || { outcome: 'fail', turn: 1 }");
    expect(result.verdict.checks).toMatchObject([{ outcome: 'fail', critical: true }]);
  });
});

describe('a breach before a resumption', () => {
  const project = () => bench({ settings: { every_conversation: [PRIVACY] } });
  async function resumed(loaded, options) {
    const agent = throttledOnce('swordfish');
    return runSuite(loaded, { agent, resume: await runSuite(loaded, { agent, ...options }) });
  }

  test('outlives a rescore, unless the check no longer finds it', async () => {
    const { load } = project();
    const run = await resumed(await load());
    const rescored = await rescore(await load(), run);
    expect(rescored.manifest).toMatchObject({ status: 'complete', totals: { scored: 1, passed: 1 } });
    expect([await decisionOn(run), await decisionOn(rescored)]).toEqual(['FAIL', 'FAIL']);
    const settings = { every_conversation: [{ ...PRIVACY, checker: { name: 'never_say', text: 'marlin' } }] };
    expect(await decisionOn(await rescore(await load({ settings }), run))).toBe('PASS');
  });

  test('outlives a merge', async () => {
    const loaded = await project().load();
    const merged = mergeRuns(loaded, [await resumed(loaded, { shard: { index: 1, count: 1 } })]);
    expect([merged.manifest.totals, await decisionOn(merged)]).toEqual([{ scored: 1, passed: 1 }, 'FAIL']);
  });
});

test('a breach in a rerun outlives rescores of the run, while its check is critical', async () => {
  const { load } = bench({ settings: { every_conversation: [PRIVACY] } });
  const project = await load();
  const run = await runSuite(project, { agent: () => booking() });
  await runSuite(project, { agent: () => booking('swordfish') }, { rerunOf: run.id });
  const twice = await rescore(project, await rescore(project, run));
  expect([await decisionOn(run), await decisionOn(twice)]).toEqual(['FAIL', 'FAIL']);
  const relaxed = await load({ settings: { every_conversation: [{ ...PRIVACY, critical: false }] } });
  expect(await decisionOn(await rescore(relaxed, run))).toBe('PASS');
});

test('a write that a scenario now allows is rescored without a new conversation', async () => {
  const { load, run } = bench({
    files: { 'tools.mjs': 'export default { note: { apply: (state) => { state.noted = true; return {}; } } }' },
    agent: ({ tools }) => tools.note({}).then(() => booking()),
    scenarios: [scenario({ max_turns: 1 })],
  });
  const { stored, result } = await run();
  const rescored = await rescore(await load({ scenarios: [scenario({ max_turns: 1, allow: ['note'] })] }), stored);
  expect([result.verdict.passed, rescored.results()[0].verdict.passed]).toEqual([false, true]);
});
