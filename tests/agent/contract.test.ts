import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ADAPTERS } from '../../src/agent/config.ts';
import { fork } from '../../src/features/fork/index.ts';
import { runSuite } from '../../src/run/execute.ts';
import { startServer, startSocketServer } from '../support/stand-in.ts';
import { calling, json, outcomeOf, projectOf, saying } from './support.ts';

// Every adapter is given the same behaviour: ({ messages, context, now, results, everything }) => text or { call, args }.

const NOW = '2026-04-01T09:00:00.000Z';
const withTools = { tools: 'tools.mjs', now: NOW };

async function think(mind, input, callTool) {
  const results = [];
  for (;;) {
    const step = await mind({ ...input, results });
    if (!step?.call) return step;
    results.push(await callTool(step.call, step.args));
  }
}

function inProcess(mind) {
  const turn = ({ messages, context, now, tools }, everything) =>
    think(mind, { messages, context, now: now.toISOString(), everything }, (name, args) => tools[name](args));
  globalThis.contractTurn = turn;
  onTestFinished(() => delete globalThis.contractTurn);
}

function thinkRemotely(mind, turn, everything = turn) {
  return think(mind, { ...turn, everything }, async (name, args) => {
    const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
    const { result } = await (await fetch(turn.mcp_url, { method: 'POST', body: JSON.stringify(request) })).json();
    return JSON.parse(result.content[0].text);
  });
}

const asError = ({ message, status }) => ({ error: { message, status } });
const failing = (response) => (error) => json(response, { error: { message: error.message } }, error.status ?? 500);

const FILES = {
  'relay.mjs': `import { createInterface } from 'node:readline';
    createInterface({ input: process.stdin }).on('line', async (body) =>
      console.log(await (await fetch(process.argv[2], { method: 'POST', body })).text()));`,
  'agent.mjs': `export default (input) => contractTurn(input, input);
    export async function talk(current) {
      const user = current.simulatedUser();
      const answer = () => contractTurn({ ...current, messages: current.messages() }, current);
      let message = await user.opening(current.options.greets ? await answer() : undefined);
      while (message !== null) message = await user.reply(await answer());
    }`,
};

/** Each gives the `system` settings, or else an `adapter` for `runSuite`. */
const CONNECT = {
  agent(mind) {
    inProcess(mind);
    return { agent: './agent.mjs' };
  },
  callable(mind) {
    inProcess(mind);
    return { callable: './agent.mjs:talk' };
  },
  async http(mind) {
    const { origin } = await startServer((body, response) =>
      thinkRemotely(mind, body).then((reply) => json(response, { reply }), failing(response)),
    );
    return { http: { url: origin, mcp: true } };
  },
  async model(mind) {
    const { origin } = await startServer(async (body, response) => {
      const [system, ...rest] = body.messages;
      const thisTurn = rest.slice(rest.findLastIndex(({ role }) => role === 'user'));
      const input = {
        ...JSON.parse(system.content),
        messages: rest.filter(({ role, tool_calls }) => role !== 'tool' && !tool_calls),
        results: thisTurn.filter(({ role }) => role === 'tool').map(({ content }) => JSON.parse(content)),
        everything: body,
      };
      const answer = (step) =>
        json(response, { choices: [{ message: step?.call ? calling(step.call, step.args) : { content: step } }] });
      await Promise.resolve(input).then(mind).then(answer, failing(response));
    });
    const system_prompt = '{"now": "{now}", "context": {context}}';
    return { model: { provider: 'openai_compatible', base_url: origin, model: 'm', system_prompt } };
  },
  async command(mind) {
    const { origin } = await startServer(async (turn, response) => {
      const answer = await thinkRemotely(mind, turn).then((text) => ({ text }), asError);
      json(response, { conversation_id: turn.conversation_id, ...answer });
    });
    return { command: { run: `node relay.mjs ${origin}`, mcp: true } };
  },
  async a2a(mind) {
    const contexts = {};
    const { origin } = await startServer(async (body, response) => {
      const card = { supportedInterfaces: [{ url: '/rpc', protocolBinding: 'JSONRPC', protocolVersion: '1.0' }] };
      if (!body) return json(response, card);
      const { message, metadata } = body.params;
      contexts[message.contextId] ??= [];
      const messages = contexts[message.contextId];
      messages.push({ role: 'user', content: message.parts[0].text });
      await thinkRemotely(mind, { ...metadata, messages: [...messages] }, body).then((text) => {
        messages.push({ role: 'assistant', content: text });
        json(response, { result: { message: { parts: [{ text }] } } });
      }, failing(response));
    });
    return { a2a: { url: origin, mcp: true } };
  },
  async ag_ui(mind) {
    const { origin } = await startServer((body, response) =>
      thinkRemotely(mind, { ...body.forwardedProps, messages: body.messages }, body).then((delta) => {
        const messageId = body.runId;
        const events = [
          { type: 'RUN_STARTED' },
          { type: 'TEXT_MESSAGE_CHUNK', messageId, delta },
          { type: 'RUN_FINISHED' },
        ];
        response.writeHead(200, { 'content-type': 'text/event-stream' });
        response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
      }, failing(response)),
    );
    return { ag_ui: { url: origin, mcp: true } };
  },
  async websocket(mind) {
    const answer = async (turn, socket) =>
      socket.send(JSON.stringify(await thinkRemotely(mind, turn).then((reply) => ({ reply }), asError)));
    const url = await startSocketServer(answer, (socket, { url }) => url.includes('greets') && answer({}, socket));
    return { websocket: { url: `${url}/?{options}`, mcp: true } };
  },
  custom(mind) {
    async function open(start, host) {
      const send = () => think(mind, { ...start, messages: host.messages(), everything: start }, host.callTool);
      return { greeting: start.options.greets ? await send() : undefined, send };
    }
    return { adapter: { open } };
  },
};

test('every adapter that a project can name is under contract', () => {
  expect(Object.keys(CONNECT)).toEqual([...ADAPTERS, 'custom']);
});

describe.each(Object.entries(CONNECT))('%s', (adapter, connect) => {
  async function setUp(mind, scenarios, { system, ...settings } = {}) {
    const { adapter: given, ...named } = await connect(mind);
    const project = await projectOf({ ...named, ...system }, scenarios, { ...withTools, files: FILES, ...settings });
    return { project, options: { adapter: given } };
  }

  async function run(mind, scenarios, { middleware, ...settings } = {}) {
    const { project, options } = await setUp(mind, scenarios, settings);
    return outcomeOf(await runSuite(project, { ...options, middleware }));
  }

  test('sees the history, the context and the clock, and nothing of the user', async () => {
    const inputs = [];
    const scenario = saying(['one', '二 "two"'], { context: { tier: 'gold' }, facts: { pin: 'Hidden' } });
    const { answers, run: stored } = await run((input) => `answer ${inputs.push(input)}`, scenario);
    expect(answers).toEqual(['answer 1', 'answer 2']);
    expect(inputs[1]).toMatchObject({ context: { tier: 'gold' }, now: NOW });
    expect(inputs[1].messages.map(({ content }) => content)).toEqual(['one', 'answer 1', '二 "two"']);
    expect(JSON.stringify(inputs)).not.toMatch(/Secretive|Hidden|never/);
    expect(stored.manifest.system).toMatchObject({ adapter, sees_tools: true, sets_clock: true });
  });

  test('has its tool calls checked, kept apart and replayed', async () => {
    async function mind({ messages, results }) {
      const to = messages.at(-1).content;
      await sleep(Math.random() * 5);
      return (
        [
          { call: 'search', args: { to } },
          { call: 'book', args: { to } },
        ][results.length] ?? JSON.stringify(results)
      );
    }
    const scenarios = ['OSL', 'LIS', 'MAN'].map((to) => saying([to], { id: to, goal: { book: { to } } }));
    const { project, options } = await setUp(mind, scenarios);
    const first = outcomeOf(await runSuite(project, options));
    const second = outcomeOf(await runSuite(project, { ...options, cassettes: 'replay' }));
    expect(first.run.results().map(({ verdict }) => verdict.passed)).toEqual([true, true, true]);
    expect(JSON.parse(first.answers[0])).toEqual([{ to: first.record.scenario, fare: 120, on: NOW }, { booking: 1 }]);
    expect(second.answers).toEqual(first.answers);
    expect(second.calls.map(({ source }) => source)).toEqual(['replayed', 'fixture']);
  });

  test.each([
    [
      'an error',
      () => Promise.reject(Object.assign(new Error('context length exceeded'), { status: 413 })),
      /context length/,
    ],
    ['an empty answer', () => '', { model: /no tokens/, ag_ui: /no text/ }[adapter] ?? /empty answer/],
    ['a hang', () => new Promise(() => {}), /within 0\.5 s/],
  ])('%s costs one conversation', async (what, fail, message) => {
    // A model's silence is its provider's failure.
    const isOutage = adapter === 'model' && what !== 'an error';
    const scenarios = ['fine', 'odd'].map((id) => saying([id], { id }));
    const mind = ({ messages }) => (messages[0].content === 'odd' ? fail() : 'Hello.');
    const { run: stored } = await run(mind, scenarios, { system: { timeout_seconds: 0.5 }, concurrency: 1 });
    expect(stored.results()).toMatchObject([
      { ending: 'turn_limit' },
      {
        ending: isOutage ? 'infrastructure_error' : 'agent_error',
        error: expect.stringMatching(message),
        verdict: { passed: isOutage ? null : false },
      },
    ]);
  });

  test('may speak first', async () => {
    let answers = 0;
    const system = { speaks_first: true, options: { greets: true } };
    const { record } = await run(() => `answer ${++answers}`, saying(['hi']), { system });
    expect(record.events.map(({ turn, text }) => `${turn}: ${text}`)).toEqual(['0: answer 1', '1: hi', '1: answer 2']);
  });

  test('has a call recorded although its turn then fails', async () => {
    const crash = () => Promise.reject(Object.assign(new Error('context length exceeded'), { status: 413 }));
    const { record, calls } = await run(({ results }) =>
      results[0] ? crash() : { call: 'book', args: { to: 'OSL' } },
    );
    expect([record.ending, calls]).toMatchObject(['agent_error', [{ name: 'book', result: { booking: 1 } }]]);
  });

  test('has its messages, tool calls and answers pass through middleware, and remembers what it said', async () => {
    const seen = [];
    function mind({ messages, results }) {
      seen.push(messages.map(({ content }) => content));
      return results[0] ? `booking ${results[0].booking}` : { call: 'book', args: { to: 'OSL' } };
    }
    const changing = () => ({
      tool: (call, next) => next({ ...call, args: { to: 'LIS' } }),
      async agent(start, open) {
        const session = await open(start);
        return { ...session, send: async (message) => (await session.send(`${message}!`)).text.toUpperCase() };
      },
    });
    const { answers, calls } = await run(mind, saying(['one', 'two']), { middleware: [changing] });
    expect(answers).toEqual(['BOOKING 1', 'BOOKING 2']);
    expect(calls.map(({ args }) => args.to)).toEqual(['LIS', 'LIS']);
    expect(seen.at(-1)).toEqual(['one!', 'booking 1', 'two!']);
  });

  test('can be forked, and then has the same history', async () => {
    const seen = [];
    const mind = ({ messages }) => seen.push(messages.map(({ content }) => content)) && `answer ${messages.length}`;
    const { project, options } = await setUp(mind, saying(['one', 'two']));
    const report = await fork(project, await runSuite(project, options), 'trip', {
      ...options,
      turn: 2,
      branches: 1,
      say: 'else',
    });
    expect(report).toMatchObject({ walked: adapter !== 'agent' && adapter !== 'model', completion: { of: 1 } });
    expect(seen.at(-1)).toEqual(['one', 'answer 1', 'else']);
  });

  test('a busy server is not held against the agent', async () => {
    let turns = 0;
    const mind = () => (++turns === 1 ? Promise.reject(Object.assign(new Error('busy'), { status: 503 })) : 'Hello.');
    expect(await run(mind)).toMatchObject({ answers: ['Hello.'], record: { ending: 'turn_limit' } });
  });
});
