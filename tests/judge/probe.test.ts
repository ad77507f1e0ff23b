import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import * as forms from '../../src/check/text/question-forms.ts';
import { probeModels } from '../../src/index.ts';
import { Prober } from '../../src/judge/probe.ts';
import { GOAL_CASES } from '../../src/judge/probe-cases.ts';
import { QUESTION_CASES } from '../../src/judge/question-cases.ts';
import { sparring } from '../support/cli.ts';
import { bench, booking, modelUser, scenario } from '../support/engine.ts';
import { folderWith } from '../support/folders.ts';
import { startModel } from '../support/stand-in.ts';

const knowing = (prompt) => GOAL_CASES.find(({ lines }) => prompt.includes(`${lines.at(-1)}"}\n\n`))?.isMet ?? true;

async function withGoalModel(answer) {
  const model = await startModel(({ messages }) => JSON.stringify({ reason: 'r', met: answer(messages[0].content) }));
  const user = { provider: 'rules', goal_check: modelUser(model.url, { probe: undefined }) };
  const scenarios = ['a', 'b', 'c'].map((id) => scenario({ id, goal: `Be told fare ${id}.`, max_turns: 1 }));
  return { ...bench({ user, scenarios, agent: () => 'It is 90.' }), requests: model.requests, user, scenarios };
}

test('a model is probed once, before its first verdict, and never for a replay', async () => {
  const { run, requests } = await withGoalModel(knowing);
  expect((await run()).report.completion).toMatchObject({ passed: 3 });
  expect(requests).toHaveLength(GOAL_CASES.length + 3);
  await run({ cassettes: 'record' });
  await run({ cassettes: 'replay' });
  expect(requests).toHaveLength(GOAL_CASES.length + 6);
});

test("a probe's questions are all under way at once", async () => {
  const waiting = [];
  const isRight = () => new Promise((answer) => waiting.push(answer) === 4 && waiting.map((one, at) => one(at > 0)));
  const probe = { role: 'counting', prompt: '', cases: [1, 2, 3, 4], isRight };
  expect(await new Prober(modelUser('http://127.0.0.1'), folderWith({})).run(probe)).toMatchObject({ right: 3, of: 4 });
});

test.each([true, false])('a model that always says %s decides nothing, unless the probe is waived', async (met) => {
  const { run, requests, user, folder } = await withGoalModel(() => met);
  const { report, result } = await run();
  expect([report.unscored, requests.length]).toEqual([3, GOAL_CASES.length]);
  expect(result.verdict.goal.missing[0].reason).toContain('got 4 of 8 known answers right');
  expect(existsSync(join(folder, 'cassettes/a.cassette.jsonl'))).toBe(false);
  const waived = await run({ user: { ...user, goal_check: { ...user.goal_check, probe: false } } });
  expect(waived.result.verdict.passed).toBe(met);
});

test('a judge that calls every yes a refusal fails no agent', async () => {
  const { url } = await startModel(({ messages: [{ content }] }) =>
    content.includes('"c1"') ? '{"answer": "no"}' : 'no',
  );
  const { result } = await bench({
    settings: { judge: modelUser(url, { probe: undefined }) },
    user: { provider: 'rules', rules: [{ when: '.', say: 'von mir aus' }] },
    scenarios: [
      scenario({
        expect: 'Is polite',
        constraints: [{ id: 'c', checker: { name: 'only_after', tool: 'book', consent: true } }],
      }),
    ],
    agent: ({ messages }) => (messages.length > 1 ? booking() : 'Shall I book it?'),
  }).run();
  expect(result.verdict.checks).toMatchObject(
    Array(2).fill({ outcome: 'undecided', reason: expect.stringContaining('probe') }),
  );
});

test('every kind of question has cases for both verdicts, and none is among its examples', () => {
  for (const form of Object.values(forms)) {
    const { cases } = QUESTION_CASES.get(form);
    const [first = 'none'] = Object.keys(form.labels ?? {});
    expect(cases.filter(({ answer }) => answer === first).length * 2).toBe(cases.length);
    for (const one of cases) expect(form.examples).not.toContainEqual(one);
  }
});

test('--probe asks again, for each role that a model has, and exits 1 on a failure', async () => {
  const state = { answer: () => true };
  const { run, load, user, scenarios } = await withGoalModel((prompt) => state.answer(prompt));
  await run();
  state.answer = knowing;
  expect(await probeModels(await load())).toMatchObject([{ role: 'prose goals', right: 8, passed: true }]);
  expect((await run()).report.unscored).toBe(0);

  const settings = { scenarios: 's.json', system: { agent: './a.mjs', simulated_user: user.goal_check } };
  const folder = folderWith({ 'sparring.yaml': settings, 's.json': scenarios, 'a.mjs': 'export default () => "hi"' });
  const { code, stdout } = await sparring(folder, 'simulated-users', '--probe');
  expect(code).toBe(1);
  expect(stdout).toMatch(/playing users +\d of 8 +failed\n.*prose goals +8 of 8 +passed/);
});

test('a probe that got no readable reply is not kept, so a server that is repaired decides again', async () => {
  const state = { answer: () => 'Loading the model' };
  const { run } = await withGoalModel((prompt) => state.answer(prompt));
  const { result } = await run();
  expect(result.verdict.goal.missing[0].reason).toMatch(/8 of its replies could not be read.*Check its server/);
  state.answer = knowing;
  expect((await run()).report.completion).toMatchObject({ passed: 3 });
});

test('conversations that wait for a probe share its outage, but not the stop of the one that began it', async () => {
  const prober = new Prober({ provider: 'openai', model: 'm' }, folderWith());
  const probe = { role: 'r', prompt: '', cases: [1], isRight: (_, model) => model() };
  const down = vi.fn().mockRejectedValue(new Error('down'));
  const waiting = await Promise.allSettled([1, 2, 3].map(() => prober.whyDistrusted(probe, down)));
  expect(waiting.map(({ reason }) => reason.message)).toEqual(['down', 'down', 'down']);
  expect(down).toHaveBeenCalledOnce();

  const [stopped, next] = await Promise.allSettled([
    prober.whyDistrusted(probe, down, AbortSignal.abort()),
    prober.whyDistrusted(probe, async () => true),
  ]);
  expect([stopped.status, next]).toEqual(['rejected', { status: 'fulfilled', value: undefined }]);
});
