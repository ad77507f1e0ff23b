import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { runSuite } from '../../src/run/execute.ts';
import { rescore } from '../../src/run/rescore.ts';
import { RunWriter } from '../../src/store/run-writer.ts';
import { HOLD, projectOf, ruling, saying, startJudge, TONE, verdictIn } from './support.ts';

const judge = { provider: 'openai_compatible', base_url: 'http://127.0.0.1:1/v1', model: 'm' };
const noRefund = { checker: { name: 'never_call', tool: 'refund' } };

test("without a judge, the goal check's model decides", async () => {
  const { judge: goal_check } = await startJudge(() => [ruling('yes')]);
  const project = await projectOf({ system: { simulated_user: { provider: 'rules', goal_check } } }, [{ expect: 'x' }]);
  expect(verdictIn(await runSuite(project, { agent: saying(HOLD) })).checks).toMatchObject([{ outcome: 'pass' }]);
});

test.each([
  [{}, /judge: The expect lines of s0 take a model/],
  [{ judge: { ...judge, api_key_env: 'NO_SUCH_JUDGE_KEY' } }, /judge.api_key_env: .*NO_SUCH_JUDGE_KEY/],
])('refuses before any call: %j', async (settings, message) => {
  const agent = vi.fn();
  await expect(runSuite(await projectOf(settings, [{ expect: 'x' }]), { agent })).rejects.toThrow(message);
  expect(agent).not.toHaveBeenCalled();
});

test.each([
  [{ rubrics: [{ ...TONE, pass_mark: 1 }] }, /pass_mark: Give one of the scores/],
  [{ rubrics: [{ ...TONE, pass_mark: 4 }] }, /pass_mark: Give one of the scores/],
  [{ rubrics: [{ ...TONE, anchors: { good: 'a', 2: 'b' } }] }, /whole number/],
  [{ rubrics: [{ ...TONE, tags: 'vipp' }] }, /Did you mean "vip"/],
  [{ rubrics: [TONE], every_conversation: [{ ...noRefund, id: 'tone' }] }, /has the id "tone"/],
  [{ every_conversation: [{ ...noRefund, id: 'own' }] }, /constraints\[0\]: The project file has a check/],
  [{ every_conversation: [{ checker: 'never_cal' }] }, /every_conversation\[0\].checker: .*"never_call"/],
  [{ judge: { ...judge, prompt: 'Judge {conversation}' } }, /Must contain/],
])('names the fault in %j', async (settings, message) => {
  const scenario = { tags: 'vip', constraints: [{ ...noRefund, id: 'own' }] };
  await expect(projectOf(settings, [scenario])).rejects.toThrow(message);
});

test('the instrument follows the model, prompt, rubrics and checks, and not the address', async () => {
  const instrumentOf = async (changes) => (await projectOf({ judge, rubrics: [TONE], ...changes })).instrument;
  const base = await instrumentOf({});
  expect(await instrumentOf({ judge: { ...judge, base_url: 'http://127.0.0.1:2' } })).toEqual(base);
  expect((await instrumentOf({ every_conversation: [noRefund] })).checks).not.toBe(base.checks);
  for (const changes of [
    { judge: { ...judge, model: 'other' } },
    { judge: { ...judge, prompt: '{conversation} {criteria}' } },
    { rubrics: [{ ...TONE, pass_mark: 3 }] },
  ]) {
    expect((await instrumentOf(changes)).judges).not.toBe(base.judges);
  }
});

function logIn({ root, instrument }) {
  const system = { name: 'live', adapter: 'openai', digest: '', sees_tools: true, sets_clock: false };
  const run = { suite_digest: 'logs', suite_size: 0, planned: 3, replicates: 1, imported_from: ['a.jsonl'] };
  const writer = RunWriter.create(root, { ...run, system, instrument: { ...instrument, simulated_user: '' } });
  const verdict = { passed: false, goal: { outcome: 'fail', basis: 'imported' }, checks: [] };
  for (const [id, name, assessment] of [
    ['a', 'book', {}],
    ['b', 'refund', {}],
    ['c', 'book', { verdict }],
  ]) {
    const events = [
      { type: 'user', turn: 1, text: `hello from ${id}`, source: 'logged' },
      { type: 'tool', turn: 1, name, args: {}, source: 'reported' },
      { type: 'agent', turn: 1, text: HOLD },
    ];
    writer.add({ scenario: id, replicate: 0, id, events, ending: id === 'a' ? 'unanswered' : 'user_left' }, assessment);
  }
  return writer.finish();
}

test('logs are scored by the shared checks and rubrics, and leave no committed cassette', async () => {
  const started = await startJudge(() => [ruling('2')]);
  const project = await projectOf({ judge: started.judge, rubrics: [TONE], every_conversation: [noRefund] });
  const run = await rescore(project, logIn(project));
  expect(run.results().map(({ verdict }) => [verdict.passed, verdict.goal.outcome])).toEqual([
    [true, 'undecided'],
    [false, 'undecided'],
    [false, 'fail'],
  ]);
  expect(run.manifest).toMatchObject({ status: 'complete', suite_digest: 'logs' });
  await rescore(project, run);
  expect(started.requests).toHaveLength(3);
  expect(existsSync(project.cassetteFolder)).toBe(false);
});

test('logs get no verdict when there is nothing to score by', async () => {
  const project = await projectOf({ judge, rubrics: [{ ...TONE, tags: 'vip' }] }, [{ tags: 'vip' }]);
  await expect(rescore(project, logIn(project))).rejects.toThrow(/nothing else to score it by/);
});
