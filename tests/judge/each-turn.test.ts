import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { renderConversation } from '../../src/features/runs/render-transcript.ts';
import { renderTurns } from '../../src/features/summary/render-turns.ts';
import { estimateRun, reportOnConversation, rescore } from '../../src/index.ts';
import { bench, booking, modelUser, scenario, turnOf } from '../support/engine.ts';
import { blocksOf } from '../support/pages.ts';
import { startModel } from '../support/stand-in.ts';

const blocks = blocksOf(readFileSync('docs/reference/verdicts.md', 'utf8'));
const { rubrics } = parse(blocks.find(({ text }) => text.includes('each_turn')).text);

/** Each answer names what the judge will say of it. */
async function judged(answers, more = {}, reply = (grade, quote) => ({ answer: grade, quote })) {
  const { url, requests } = await startModel(({ messages: [{ content }] }) => {
    const [, quote, grade] = [...content.matchAll(/"agent":"(Step\d is ([\w ]+))"/g)].at(-1);
    return JSON.stringify({ c1: { reason: 'Because.', ...reply(grade, quote) } });
  });
  const agent = ({ messages, context: { grades } }) => {
    const turn = turnOf(messages);
    if (grades[turn - 1] === 'crash') throw new Error('A bug.');
    const text = `Step${turn} is ${grades[turn - 1]}`;
    return turn === grades.length ? booking(text) : text;
  };
  const scenarios = Object.entries(answers).map(([id, grades]) => scenario({ id, context: { grades }, max_turns: 4 }));
  return { ...bench({ scenarios, agent, settings: { judge: modelUser(url), rubrics }, ...more }), requests };
}

test('the manual has the table, with every conversation accounted for at every turn', async () => {
  const { run } = await judged({ a: [3], b: [3, 2, 1], c: [3, 'not applicable', 'cannot tell'] });
  const { report, stored } = await run();
  expect(renderTurns(report.perTurn)).toContain(blocks.find(({ language }) => language === 'text').text.trim());
  const verdicts = Object.fromEntries(stored.results().map(({ scenario, verdict }) => [scenario, verdict.checks[0]]));
  expect(verdicts).toMatchObject({
    a: { outcome: 'pass', judged: true },
    b: { outcome: 'fail', turn: 3, reason: 'scored 1, with a pass mark of 2: Because.' },
    c: { outcome: 'undecided', reason: expect.stringContaining('at turn 3') },
  });
  expect(report.perTurn.adherence[0].byTurn.map(({ kept }) => kept.passed)).toEqual([2, 2, 1]);
  expect(renderConversation(reportOnConversation(stored, 'c'))).toContain('by turn: 3, n/a, ?');
});

test('the judge sees no later turn, and a replay and a rescore ask nothing', async () => {
  const { run, load, requests } = await judged({ a: [3, 2] });
  const first = await run();
  expect(requests.map(({ body }) => body.messages[0].content.includes('Step2'))).toEqual([false, true]);
  expect((await run({ cassettes: 'replay' })).result.verdict).toEqual(first.result.verdict);
  expect((await rescore(await load(), first.stored)).results()[0].verdict).toEqual(first.result.verdict);
  expect(requests).toHaveLength(2);
});

test("a pass on an earlier answer's words is undecided, and only that turn is asked again on resuming", async () => {
  let isStuck = true;
  const reply = (answer, quote) => ({ answer, quote: isStuck ? 'Step1 is 3' : quote });
  const { run, requests } = await judged({ a: [3, 2] }, {}, reply);
  const first = await run();
  expect(first.result.verdict.checks[0].scores.map(({ outcome }) => outcome)).toEqual(['pass', 'undecided']);
  isStuck = false;
  const { result } = await run({ resume: first.stored });
  expect([result.verdict.passed, requests.length]).toEqual([true, 3]);
});

test('a conversation that broke down is counted as not judged, and one with no occasion as not exercised', async () => {
  const { report } = await (await judged({ a: [3, 'crash'], b: ['not applicable'] })).run();
  expect(report.checks).toMatchObject([{ pass: 0, fail: 0, not_exercised: 2 }]);
  expect(report.perTurn.rubrics[0].byTurn[0]).toMatchObject({ score: undefined, notJudged: 1, notApplicable: 1 });
});

test('a dry run counts a call for each turn', async () => {
  const { roles } = await estimateRun(await (await judged({ a: [3] })).load(), { agent: () => '' });
  expect(roles.find(({ role }) => role === 'judge').calls.most).toBe(4);
});
