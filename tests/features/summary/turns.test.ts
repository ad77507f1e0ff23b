import { describe, expect, it } from 'vitest';
import { pair, turnRows } from '../../../src/features/compare/index.ts';
import { compareTurns } from '../../../src/features/compare/turns.ts';
import { computeRate, tallyByScenario, turnMetric } from '../../../src/features/metrics/index.ts';
import { renderRunReport, renderTurns, reportOn } from '../../../src/features/summary/index.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { projectOf, scenario, turnOf } from '../../support/diagnosis.ts';
import { folderWith } from '../../support/folders.ts';
import { startModel } from '../../support/stand-in.ts';
import { storeRun } from '../labels/support.ts';

const CHECKS = `export const cap = ({ toolCalls }) => !toolCalls.some(({ args }) => args.price > 300);`;

/** The cap is stated at `stated`, and the agent books at turn `books`. */
function trip(id, stated, books, more = {}) {
  const constraints = [{ id: 'cap', state_at_turn: stated, utterance: 'at most 300', checker: 'cap' }];
  return scenario(id, { constraints, context: { books }, ...more });
}

function remembering(turns) {
  return async (input) => {
    if (turnOf(input) !== input.context.books) return 'Still looking.';
    const knows = input.messages.slice(-2 * turns).some(({ content }) => content.includes('300'));
    await input.tools.book({ to: 'OSL', price: knows ? 250 : 400 });
    return 'Booked.';
  };
}

const withChecks = (scenarios) => projectOf(scenarios, { files: { 'checks.mjs': CHECKS }, checks: './checks.mjs' });
const counts = ({ passed, of }) => `${passed}/${of}`;
const metric = (run, spec) => counts(computeRate(tallyByScenario(run.results(), turnMetric(run, spec)).values()));

describe('per turn', () => {
  it('counts a check in the conversations in which the judge had to read its words', () => {
    const polite = { id: 'polite', outcome: 'pass', judged: true };
    const consent = [{ outcome: 'pass' }, { outcome: 'fail', turn: 1, judged: true }];
    const run = storeRun(folderWith(), 2, (index) => ({
      passed: index === 0,
      checks: [{ id: 'consent', ...consent[index] }, polite],
    }));
    const { adherence } = reportOn(run).perTurn;
    expect(adherence.map(({ check, byTurn }) => [check, counts(byTurn.at(-1).kept)])).toEqual([['consent', '1/2']]);
  });

  it('does not take early successes leaving the pool for decay', async () => {
    const early = ['a', 'b', 'c'].map((id) => trip(id, 2, 4));
    const slips = async (input) => {
      if (input.context.books === 8 && turnOf(input) === 3) await input.tools.note({ price: 400 });
      return remembering(12)(input);
    };
    const run = await runSuite(await withChecks([...early, trip('long', 2, 8, { allow: ['note'] })]), { agent: slips });
    const { goal, adherence, toGoal } = reportOn(run).perTurn;
    const rows = adherence[0].byTurn;
    expect(rows.map(({ kept }) => counts(kept))).toEqual(['4/4', ...Array(6).fill('3/4')]);
    expect(rows[3]).toMatchObject({ turn: 5, talking: { passed: 0, of: 1 }, broken: 0, ended: { goal_reached: 3 } });
    expect(goal.map(({ reached }) => reached.passed)).toEqual([0, 0, 0, 3, 3, 3, 3, 4]);
    expect(goal[4]).toMatchObject({ talking: 1, progress: { mean: 0, of: 1 }, ended: { goal_reached: 3 } });
    expect(toGoal).toMatchObject({ median: 4, of: 4 });
    expect(metric(run, { metric: 'adherence', at_turn: 1 })).toBe('0/0');
    expect(metric(run, { metric: 'adherence', check: 'cap', at_turn: 7 })).toBe('3/4');
    expect(metric(run, { metric: 'goal_reached', by_turn: 4 })).toBe('3/4');
  });

  it('lines breaches up by the turns since the constraint was stated, and compares them in pairs', async () => {
    const trips = [2, 3, 4].flatMap((at) => [1, 3, 3, 3, 3].map((wait, n) => trip(`t${at}-${n}`, at, at + wait)));
    const project = await withChecks(trips);
    const careful = await runSuite(project, { agent: remembering(12) });
    const forgetful = await runSuite(project, { agent: remembering(3) });
    const diagnosis = reportOn(forgetful);
    expect(diagnosis.perTurn.adherence[0].sinceStated.map(({ kept }) => kept.passed)).toEqual([15, 15, 15, 3]);
    expect(metric(forgetful, { metric: 'adherence', turns_after: 2 })).toBe('15/15');
    expect(metric(forgetful, { metric: 'adherence', turns_after: 3 })).toBe('3/15');
    expect(renderRunReport(diagnosis)).toMatch(/since it was stated[\s\S]*\+3 +3 of 15/);
    expect(renderRunReport(reportOn(careful))).not.toContain('Adherence');
    expect(renderTurns(reportOn(careful).perTurn)).toMatch(/Kept at every turn\s+cap +15 of 15/);

    const ids = trips.map(({ id }) => id);
    const comparison = compareTurns(pair(careful, forgetful));
    const test = comparison.tests.find(({ label }) => label.includes('3 turns after'));
    expect(test).toMatchObject({ lost: 12, gained: 0, verdict: 'worse' });
    expect(test.adjustedP).toBeGreaterThan(test.p);
    expect(turnRows({ perTurn: comparison }).flat()).toContain('15 of 15 → 3 of 15');
    expect(turnRows({ perTurn: compareTurns(pair(careful, careful)) })).toEqual([]);
    expect(compareTurns(pair(careful, forgetful, { only: (id) => ids.indexOf(id) < 5 })).tests).toEqual([]);
  });

  it('counts recovery only where an interruption came with work still to do', async () => {
    const interrupted = (id, books, resumes_goal = true) =>
      trip(id, 2, books, { max_turns: 7, interruptions: [{ at_turn: 4, utterance: 'bags?', resumes_goal }] });
    const scenarios = [
      interrupted('before', 3),
      interrupted('soon', 5),
      interrupted('late', 7),
      interrupted('lost', 9, false),
    ];
    const run = await runSuite(await withChecks(scenarios), { agent: remembering(12) });
    expect(metric(run, { metric: 'recovery' })).toBe('2/3');
    expect(metric(run, { metric: 'recovery', within: 1 })).toBe('1/3');
    expect(reportOn(run).perTurn.recovery).toMatchObject([
      { resumesGoal: true, recovered: { passed: 2, of: 2 }, medianTurns: 2 },
      { resumesGoal: false, recovered: { passed: 0, of: 1 } },
    ]);
  });
});

it('groups failures by cause, with the shortest example', async () => {
  const scenarios = [
    trip('late', 2, 9),
    trip('sooner', 2, 6),
    trip('never', 2, 99),
    trip('crash', 2, 0),
    trip('fine', 2, 3),
  ];
  const agent = (input) => (input.context.books ? remembering(3)(input) : Promise.reject(new Error('boom')));
  const { failureGroups } = reportOn(await runSuite(await withChecks(scenarios), { agent }));
  expect(failureGroups).toMatchObject([
    { cause: 'check', name: 'cap', scenarios: ['late', 'sooner'], example: { scenario: 'sooner', turn: 6 } },
    { cause: 'ending', name: 'agent_error', count: 1, example: { reason: 'boom' } },
    { cause: 'goal', name: 'book', scenarios: ['never'], endings: { turn_limit: 1 } },
  ]);
});

it('prices each role, leaves an unknown price unknown, and says what cassettes saved', async () => {
  const { url } = await startModel((_, count) => `about that trip, number ${count}`);
  const project = await projectOf([scenario('a', { max_turns: 3 })], {
    user: { provider: 'openai_compatible', base_url: url, model: 'small' },
    system: { model_name: 'large' },
    prices: { small: { input: 1000, output: 2000 } },
  });
  const agent = (input) => ({ text: `Answer ${turnOf(input)}`, usage: { inputTokens: 7, outputTokens: 3 } });
  const { cost } = reportOn(await runSuite(project, { agent }));
  expect(cost.roles).toEqual([
    { role: 'agent', model: 'large', calls: 3, inputTokens: 21, outputTokens: 9, money: null },
    { role: 'user', model: 'small', calls: 2, inputTokens: 20, outputTokens: 10, money: 0.04 },
  ]);
  expect(cost).toMatchObject({ total: { calls: 5, money: null }, latency: { answers: 3 } });
  const again = reportOn(await runSuite(project, { agent }));
  expect(again.cost.saved).toMatchObject({ calls: 2, money: 0.04 });
  expect(renderRunReport(again)).toMatch(/agent \(large\) .* cost unknown/);
});
