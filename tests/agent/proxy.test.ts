import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { chooseVariables } from '../../src/agent/proxy/variables.ts';
import { runSuite } from '../../src/run/execute.ts';
import { booker, startModel } from '../frameworks/model.mjs';
import { writeFiles } from '../support/folders.ts';
import { startServer } from '../support/stand-in.ts';
import { outcomeOf, play, saying } from './support.ts';

const command = `node "${resolve('tests/fixtures/proxied-agent.mjs')}"`;

async function playProxied(options, scenarios, { mind, system, ...settings } = {}) {
  const model = await startModel(mind);
  onTestFinished(model.close);
  const played = await play({ command, model_proxy: { base_url: model.url }, options, ...system }, scenarios, settings);
  return { ...played, model };
}

describe('no call goes to the wrong conversation, at concurrency 64 with the same lines and call ids', () => {
  const scenarios = Array.from({ length: 64 }, (_, index) =>
    saying(['hello', index % 2 ? 'yes' : `yes, ${index % 6}`, 'yes'], { id: `s${index}` }),
  );
  const mind = async ({ results, said }) => {
    await sleep(Math.random() * 3);
    return results[0] || said.at(-1).startsWith('Check') ? 'Done.' : { call: 'book', args: {}, id: 'call_1' };
  };

  test.each([
    [{}, false],
    [{ forgets: true }, false],
    [{ sendsId: true, template: 'something else' }, false],
    [{ checksFirst: 'Check: MESSAGE' }, undefined],
    [{ template: 'Answer yes or no. The customer says: MESSAGE' }, undefined],
    [{ checksFirst: 'Check the weather, yes?' }, true],
    [{ template: 'something else' }, true],
  ])('%j', async (options, goesSerial) => {
    const { run, warnings } = await playProxied(options, scenarios, { mind });
    for (const result of run.results()) {
      const { id, events } = run.conversation(result);
      const calls = events.filter(({ type }) => type === 'tool').map(({ turn, result }) => [turn, result.owner]);
      expect(calls).toEqual([1, 2, 3].map((turn) => [turn, id]));
    }
    if (goesSerial !== undefined) expect(warnings.some((one) => one.includes('one turn at a time'))).toBe(goesSerial);
  });
});

test('turns with different messages are in flight together', async () => {
  const waiting = [];
  const mind = () => new Promise((answer) => waiting.push(answer) === 8 && waiting.map((one) => one('Hello.')));
  const { run } = await playProxied(
    {},
    Array.from({ length: 8 }, (_, index) => saying([`trip ${index}`], { id: `s${index}` })),
    { mind },
  );
  expect(run.results().map(({ ending }) => ending)).toEqual(Array(8).fill('turn_limit'));
});

test.each([
  [
    'an apology that hides a refused key',
    {},
    () => ({ status: 401, error: { message: 'Incorrect API key provided' } }),
    /HTTP 401/,
  ],
  ['a call whose result the model never gets', { answersItself: true }, booker, /never told a result/],
])('%s gets no verdict', async (_, options, mind, error) => {
  const { result } = await playProxied(options, saying(['book OSL']), { mind });
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringMatching(error) });
});

test.each([
  ['names it', { sendsId: true }],
  ['ends with its message', {}],
])("a request that comes after its conversation, and %s, is no other's", async (_, options) => {
  const scenarios = [saying(['hello', 'book OSL'], { id: 'first' }), saying(['hi'], { id: 'second' })];
  const model = await startModel();
  onTestFinished(model.close);
  const model_proxy = { base_url: model.url, canned_answers: true };
  const { run } = await play({ command, model_proxy, options: { ...options, putsOff: 'book OSL' } }, scenarios, {
    concurrency: 1,
  });
  const [first, second] = run.results();
  expect([first.error_code, second.ending]).toEqual(['withdrawn', 'turn_limit']);
  expect(run.conversation(second).events.filter(({ type }) => type === 'tool')).toEqual([]);
});

test.each([
  ['a turn', { goesRound: 'turn' }, /in a turn of this conversation/],
  ['the request that gives a call', { goesRound: 'call' }, /no reply through system.model_proxy had asked for/],
])('an agent that goes round the proxy for %s gets no verdict', async (_, options, error) => {
  const direct = await startModel();
  onTestFinished(direct.close);
  const scenario = saying(['hello', 'book OSL'], { hold_open: true, goal: { book: [] } });
  const { result } = await playProxied({ ...options, otherUrl: direct.url }, scenario);
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringMatching(error) });
});

test('a tool that its own conversation was not offered decides nothing, whatever else ran', async () => {
  const [direct, model] = [await startModel(), await startModel()];
  onTestFinished(direct.close);
  onTestFinished(model.close);
  const options = { goesRound: 'booking', checksFirst: 'Check: MESSAGE.', otherUrl: direct.url };
  const constraints = [{ checker: { name: 'never_say', text: '/./' } }];
  const scenarios = [
    saying(['book OSL'], { id: 'banned', hold_open: true, goal: { book: [] } }),
    saying(['book LIS'], { id: 'wanted', goal: { book: {} } }),
    saying(['book BGO'], { id: 'breach', goal: { book: {} }, constraints }),
    saying(['hello'], { id: 'offered', goal: { book: {} } }),
  ];
  const system = { command, model_proxy: { base_url: model.url }, options };
  const { run } = await play(system, scenarios, { concurrency: 1 });
  expect(run.results().map(({ verdict }) => verdict.passed)).toEqual([null, null, false, false]);
  expect(run.results()[0].verdict.goal.missing[0].reason).toMatch(/offered the model book/);
});

test.each([
  [undefined, null],
  [true, true],
])('with sees_all: %s, a ban on a tool that no request offered has passed: %s', async (sees_all, passed) => {
  const model = await startModel();
  onTestFinished(model.close);
  const constraints = [{ checker: { name: 'never_call', tool: 'refund' } }];
  const scenario = saying(['book OSL'], { goal: { book: {} }, constraints });
  const { result } = await play({ command, model_proxy: { base_url: model.url, sees_all } }, scenario);
  expect(result.verdict.passed).toBe(passed);
});

test("a write's result that is only words meets a goal only if they say that it was done", async () => {
  const results = {
    'Trips over 100 need a manager.': null,
    'Your trip has already left': null,
    'It cannot be booked today.': null,
    'Booked. No more to pay.': true,
    'Reservation confirmed': null,
    'R-1234': true,
  };
  const scenarios = Object.keys(results).map((told, index) =>
    saying([`${told}|book OSL`], { id: `s${index}`, goal: { book: {} } }),
  );
  const { run } = await playProxied({ echoes: true }, scenarios);
  expect(run.results().map(({ verdict }) => verdict.passed)).toEqual(Object.values(results));
});

test('a write that the agent begins between turns gets no verdict', async () => {
  const agent = `import { createInterface } from 'node:readline';
    for await (const line of createInterface({ input: process.stdin })) {
      const { conversation_id, message } = JSON.parse(line);
      console.log(JSON.stringify({ conversation_id, text: 'I will.' }));
      await fetch(process.env.SIGNAL_URL);
      const body = JSON.stringify({ messages: [{ role: 'user', content: message }] });
      await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body });
    }`;
  const steps = new EventEmitter();
  const [answered, asked] = [once(steps, 'answered'), once(steps, 'asked')];
  const { origin } = await startServer((_, response) => answered.then(() => response.end()));
  const model = await startModel(() => (steps.emit('asked') ? { call: 'book', args: {} } : 'Hello.'));
  onTestFinished(model.close);
  const slowUser = () => ({
    async user(view, next) {
      if (view.turn === 2 && steps.emit('answered')) await asked;
      return next(view);
    },
  });
  const { result } = await play(
    { command: { run: 'node agent.mjs', env: { SIGNAL_URL: origin } }, model_proxy: { base_url: model.url } },
    saying(['book OSL', 'yes']),
    { files: { 'agent.mjs': agent }, options: { middleware: [slowUser] } },
  );
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringMatching(/belongs to no turn/) });
});

test("a provider that never answers is not the agent's timeout", async () => {
  let calls = 0;
  const mind = () => (calls++ === 0 ? 'Hello.' : new Promise(() => {}));
  const { result } = await playProxied({}, saying(['hello', 'again']), { mind, system: { timeout_seconds: 1 } });
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringMatching(/had not finished a reply/) });
});

test.each([
  ['the first turn of a process', ['stall']],
  ['a later turn', ['hello', 'stall']],
])("a reply that stalls after the agent has used half the time of %s is the provider's outage", async (_, lines) => {
  let stalls = 0;
  const mind = ({ said }) => (said.at(-1) === 'stall' && stalls++ === 0 ? new Promise(() => {}) : 'Hello.');
  const system = { timeout_seconds: 2 };
  const { result } = await playProxied({ slowOnceAt: 'stall' }, saying(lines), { mind, system });
  expect([result.ending, stalls]).toEqual(['turn_limit', 2]);
});

test('an agent that hangs with no model call under way has timed out', async () => {
  const system = { timeout_seconds: 0.5 };
  const { result } = await playProxied({ slowOnceAt: 'slow' }, saying(['hello', 'slow']), { system });
  expect(result).toMatchObject({ ending: 'agent_error', error_code: 'timeout' });
});

test('an outage of embeddings that the agent hides gets no verdict', async () => {
  const { origin } = await startServer((_, response) => response.writeHead(503).end('{}'));
  const { result } = await play({ command, model_proxy: { base_url: origin }, options: { embeds: true } });
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringMatching(/503/) });
});

test.each([
  [undefined, null],
  [true, false],
])(
  'with canned_answers: %s, a conversation that never calls the model has passed: %s',
  async (canned_answers, passed) => {
    const model = await startModel();
    onTestFinished(model.close);
    const system = { command, model_proxy: { base_url: model.url, canned_answers }, options: { putsOff: 'canned' } };
    const { run } = await play(system, [saying(['hello'], { id: 'a' }), saying(['canned'], { id: 'b' })], {
      concurrency: 1,
    });
    expect(run.results().map(({ verdict }) => verdict.passed)).toEqual([false, passed]);
  },
);

test('an agent that goes round the proxy gets no verdict', async () => {
  const direct = await startModel();
  onTestFinished(direct.close);
  const { result } = await playProxied({ baseUrl: direct.url }, saying(['book OSL']));
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringMatching(/OPENAI_BASE_URL/) });
});

test('it passes a stream on as it comes, and only to the named address', async () => {
  let finish = () => {};
  const chunk = (delta, finish_reason) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;
  const { origin, requests } = await startServer((body, response) => {
    if (!body) return response.end(finish);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(chunk({ content: 'Hel' }));
    finish = () =>
      response.end(
        `${chunk({ content: 'lo' }, 'stop')}data: {"choices":[],"usage":{"prompt_tokens":9}}\n\ndata: [DONE]\n\n`,
      );
  });
  const agent = `import { get } from 'node:http';
    process.stdin.once('data', async (line) => {
      const base = new URL(process.env.OPENAI_BASE_URL);
      const statusOf = (path) => new Promise((done) => get({ host: base.hostname, port: base.port, path }, ({ statusCode }) => done(statusCode)));
      const response = await fetch(base + '/chat/completions', { method: 'POST', body: '{"stream": true, "messages": [{"role": "user", "content": "hello"}]}' });
      let text = '';
      for await (const piece of response.body) {
        if (!text) await fetch('${origin}/got-first');
        text += Buffer.from(piece);
      }
      const statuses = [await statusOf('/v1/models'), await statusOf(base.pathname + '/../admin')];
      console.log(JSON.stringify({ conversation_id: JSON.parse(line).conversation_id, text: statuses + ' ' + text.includes('usage') }));
    });`;
  const { answers, result } = await play(
    { command: 'node agent.mjs', model_proxy: { base_url: `${origin}/v1` } },
    undefined,
    { files: { 'agent.mjs': agent } },
  );
  expect([answers, result.usage.agent.input_tokens]).toEqual([['404,404 false'], 9]);
  expect(requests.map(({ url }) => url)).toEqual(['/v1/chat/completions', '/got-first']);
});

test("one provider's variable never leads to another", () => {
  const variablesFor = (base_url) => chooseVariables([{ base_url }])[0];
  expect(variablesFor('https://api.openai.com/v1')).not.toContain('ANTHROPIC_BASE_URL');
  expect(variablesFor('https://api.anthropic.com')).toEqual(['ANTHROPIC_BASE_URL']);
});

describe('replay_model', () => {
  const scenario = saying(['book OSL'], { goal: { book: { to: 'OSL' } } });
  const countCalls = async ({ project, model }, options, variation) => {
    const before = model.requests.length;
    const run = await runSuite(project, options, variation);
    return { calls: model.requests.length - before, results: run.results() };
  };

  test('pays for each replicate once, then only for what follows from a change', async () => {
    const options = { checksFirst: 'Check: MESSAGE.', promptFile: 'prompt.txt' };
    const played = await playProxied(options, scenario, {
      system: { replay_model: true },
      replicates: 2,
      files: { 'prompt.txt': 'Book.' },
    });
    expect(played.model.requests).toHaveLength(6);
    const again = await countCalls(played, { cassettes: 'replay' });
    expect(again).toMatchObject({ calls: 0, results: Array(2).fill({ verdict: { passed: true } }) });
    expect((await countCalls(played, { cassettes: 'no_record' }, { purpose: 'noise' })).calls).toBe(6);

    writeFiles(played.project.root, { 'prompt.txt': 'Book, briefly.' });
    const missed = await countCalls(played, { cassettes: 'replay' });
    expect(missed).toMatchObject({
      calls: 0,
      results: Array(2).fill({ verdict: { passed: null }, error_code: 'no_recording' }),
    });
    expect((await countCalls(played)).calls).toBe(4);
  });

  test('two like requests at once each keep their own reply', async () => {
    let count = 0;
    const played = await playProxied({ samples: true }, undefined, {
      system: { replay_model: true },
      mind: () => `sample ${++count}`,
    });
    expect(played.answers).toEqual(['sample 1,sample 2']);
    expect(outcomeOf(await runSuite(played.project, { cassettes: 'replay' })).answers).toEqual(played.answers);
  });

  test('a private value is on no cassette, and is put back', async () => {
    const secret = saying(['book Quillfeather'], { facts: { surname: 'Quillfeather' } });
    const played = await playProxied({}, secret, {
      system: { replay_model: true },
      cassettes: { personal_fields: 'surname' },
    });
    expect(readFileSync(join(played.project.root, 'cassettes/trip.cassette.jsonl'), 'utf8')).not.toContain(
      'Quillfeather',
    );
    expect((await countCalls(played)).calls).toBe(0);
  });

  test('works for system.model, and a replayed turn has no time', async () => {
    const model = await startModel();
    onTestFinished(model.close);
    const system = {
      model: { provider: 'openai_compatible', base_url: model.url, model: 'm', system_prompt: 'Book.' },
      replay_model: true,
    };
    const { project } = await play(system, scenario, { tools: 'tools.mjs' });
    const run = await runSuite(project, { cassettes: 'replay' });
    const [result] = run.results();
    expect([model.requests.length, result.verdict.passed, result.saved.agent.calls]).toEqual([2, true, 2]);
    expect(run.conversation(result).events.at(-1)).not.toHaveProperty('ms');
  });
});
