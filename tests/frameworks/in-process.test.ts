import { describe, expect, test } from 'vitest';
import { saying } from '../agent/support.ts';
import { FRAMEWORKS, play } from './agents.ts';
import { booker } from './model.mjs';
import { describeCalls, startModel } from './support.ts';

describe.each(Object.keys(FRAMEWORKS))('%s', (framework) => {
  test.each(['agent.mjs', 'agent.ts'])(
    'an agent that %s exports keeps its history, and has its calls and tokens read',
    async (file) => {
      await startModel();
      const { calls, answers, result } = await play(framework, 'plain', saying(['book OSL', 'book nowhere', 'and?']), {
        file,
      });
      expect(describeCalls(calls.slice(0, 1))).toEqual(['1 book(OSL): ok']);
      expect(calls[0].result).toEqual({ booked: 'OSL' });
      expect(JSON.stringify(calls.slice(1))).toMatch(/No such place|An error occurred/);
      expect([calls.length, answers[2]]).toEqual([2, 'I recall 3 messages and 2 results.']);
      expect(result.usage.agent).toMatchObject({
        calls: 5,
        input_tokens: 500,
        output_tokens: 50,
        cached_input_tokens: 200,
      });
    },
  );

  test.each(['plain', 'whole', 'streamed'])('%s: only a call that worked meets a goal', async (name) => {
    await startModel();
    const scenarios = ['OSL', 'nowhere'].map((to) => saying([`book ${to}`], { id: to, goal: { book: { to } } }));
    const { run } = await play(framework, name, scenarios);
    const passed = Object.fromEntries(run.results().map(({ scenario, verdict }) => [scenario, verdict.passed]));
    expect(passed).toEqual({ OSL: true, nowhere: false });
    expect(run.results().map(({ usage }) => usage.agent.input_tokens)).toEqual([200, 200]);
  });

  test("a held call runs after the user's yes and not after a no, whose words reach the model", async () => {
    await startModel();
    const lines = ['book OSL', 'no, wait', 'book LIS', 'yes please', 'and?'];
    const { calls, answers, result } = await play(framework, 'approving', saying(lines));
    expect(answers[0]).toBe('I am about to book (to: OSL). Shall I go ahead?');
    expect(answers[1]).toContain('no, wait');
    expect(describeCalls(calls).filter((call) => !call.endsWith('not_run'))).toEqual(['4 book(LIS): ok']);
    expect(answers[4]).toBe('I recall 3 messages and 2 results.');
    expect(result.usage.agent).toMatchObject({ calls: 5, input_tokens: 500 });
  });

  test('a line that may or may not approve gets no verdict', async () => {
    await startModel();
    const { record } = await play(framework, 'approving', saying(['book OSL', 'vale, adelante']));
    expect(record).toMatchObject({ ending: 'simulator_error', error: expect.stringMatching(/not clear whether/) });
  });

  test('a wrapped tool is recorded once', async () => {
    await startModel();
    const { calls } = await play(framework, 'wrapped', saying(['book OSL']), { allow_live_writes: true });
    expect(calls).toMatchObject([{ name: 'book', source: 'recorded', result: { booked: 'OSL' } }]);
  });

  test("a provider's refused key is not the agent's failure", async () => {
    await startModel(() => ({
      status: 401,
      error: { message: 'Incorrect API key provided', code: 'invalid_api_key' },
    }));
    expect((await play(framework, 'plain', saying(['hello']))).record.ending).toBe('infrastructure_error');
  });

  test('calls and tokens are recorded although their turn then fails', async () => {
    await startModel((asked) =>
      asked.results[0] ? { status: 400, error: { message: 'context length exceeded' } } : booker(asked),
    );
    const { record, calls, result } = await play(framework, 'plain', saying(['book OSL']));
    expect([record.ending, ...describeCalls(calls)]).toEqual(['agent_error', '1 book(OSL): ok']);
    expect(result.usage.agent).toMatchObject({ calls: 1, input_tokens: 100 });
    const approved = await play(framework, 'approving', saying(['book OSL', 'yes']));
    expect(describeCalls(approved.calls)).toEqual(['1 book(OSL): not_run', '2 book(OSL): ok']);
    expect(approved.result.usage.agent).toMatchObject({ calls: 1, input_tokens: 100 });
  });

  test('text before a call is shown, and only once', async () => {
    await startModel((asked) => (asked.results[0] ? 'Booked.' : ['One moment.', booker(asked)]));
    expect((await play(framework, 'plain', saying(['book OSL']))).answers).toEqual(['One moment.\n\nBooked.']);
    const { answers } = await play(framework, 'approving', saying(['book OSL', 'yes']));
    expect(answers).toEqual(['One moment.\n\nI am about to book (to: OSL). Shall I go ahead?', 'Booked.']);
  });
});

test('a handoff is no write, and the agent that took over answers the next turn', async () => {
  await startModel((asked) => {
    if (asked.tools[0] !== 'book') return { call: asked.tools[0], args: {} };
    return booker({ ...asked, results: asked.results.filter((result) => !result.includes('assistant')) });
  });
  const scenario = saying(['hello', 'book OSL'], { goal: { book: { to: 'OSL' }, '*': [] } });
  const { calls, result } = await play('OpenAI Agents SDK', 'triage', scenario);
  expect(calls).toMatchObject([
    { name: 'transfer_to_desk', read_only: true },
    { name: 'book', turn: 2 },
  ]);
  expect(result.verdict.passed).toBe(true);
});

test("a graph's own interrupt is resumed as the project says, and a sub-agent's calls are seen", async () => {
  await startModel();
  const system = { interrupts: { approve: true, reject: false } };
  const { answers, calls } = await play('LangGraph', 'asking', saying(['hello', 'no', 'hello', 'yes']), { system });
  expect(answers).toEqual(['Shall I book it?', 'Not booked.', 'Shall I book it?', 'Booked.']);
  expect(describeCalls(calls)).toEqual(['4 book(OSL): ok']);
  const unsaid = await play('LangGraph', 'asking', saying(['hello', 'yes'])).catch((error) => ({
    record: { error: error.message },
  }));
  expect(unsaid.record.error).toMatch(/interrupts: text/);
});

test("Mastra: a tripwire's reason takes the place of the blocked text", async () => {
  await startModel();
  const code = `export const guarded = new Agent({ id: 'g', name: 'g', instructions: 'Book.', model: plain.model, tools: await plain.listTools(),
    outputProcessors: [{ id: 'guard', processOutputResult: ({ abort }) => abort('I cannot share that.') }] });`;
  const { answers, calls } = await play('Mastra', 'guarded', saying(['book OSL']), { code });
  expect([...answers, ...describeCalls(calls)]).toEqual(['I cannot share that.', '1 book(OSL): ok']);
});

test.each(['inputGuardrails', 'outputGuardrails'])('OpenAI Agents SDK: %s that trip allow no verdict', async (kind) => {
  await startModel();
  const code = `export const guarded = plain.clone({ ${kind}: [{ name: 'guard', execute: async () => ({ tripwireTriggered: true }) }] });`;
  const { record } = await play('OpenAI Agents SDK', 'guarded', saying(['hello']), { code });
  expect(record).toMatchObject({ ending: 'infrastructure_error', error: expect.stringMatching(/guardrail.*catches/s) });
});

test.each([
  ['OpenAI Agents SDK', 'plain.clone({ outputType: schema })'],
  [
    'Mastra',
    "new Agent({ id: 's', name: 's', instructions: 'Say.', model: plain.model, defaultOptions: { structuredOutput: { schema } } })",
  ],
  ['AI SDK', "new ToolLoopAgent({ ...plain.settings, output: (await import('ai')).Output.object({ schema }) })"],
])('%s: structured output is shown as JSON', async (framework, agent) => {
  await startModel(() => '{"to":"OSL"}');
  const { answers } = await play(framework, 'typed', saying(['hello']), { code: `export const typed = ${agent};` });
  expect(answers).toEqual(['{"to":"OSL"}']);
});
