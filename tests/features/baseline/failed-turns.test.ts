import { setTimeout as sleep } from 'node:timers/promises';
import { simulateReadableStream, streamText, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { json, play } from '../../agent/support.ts';
import { sparring } from '../../support/cli.ts';
import { writeFiles } from '../../support/folders.ts';
import { startServer } from '../../support/stand-in.ts';
import { desk, PRIVACY, scenarios, sound } from './support.ts';

const CHECKS = [PRIVACY, { id: 'secret', checker: { name: 'never_say', text: 'hunter' } }];
const LEAK = { name: 'leak', args: {}, result: { ok: true } };
const SSE = { 'content-type': 'text/event-stream' };
const OVERLOAD = { error: { type: 'overloaded_error', message: 'hunter is overloaded' } };

const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
const chunk = (content) => ({ choices: [{ delta: { content } }] });
const UI_CALL = [
  { type: 'start-step' },
  { type: 'tool-input-available', toolCallId: '1', toolName: 'leak', input: {} },
];
const streaming =
  (...events) =>
  (response) =>
    response.writeHead(200, SSE).end(sse(...events));
const dropping =
  (text, headers = SSE) =>
  (response) =>
    response.writeHead(200, headers).write(text, () => response.socket.end());

function brokenIn(run) {
  const checks = [...run.results(), ...run.replacedResults()].flatMap(({ verdict }) => verdict.checks);
  return [...new Set(checks.filter(({ outcome }) => outcome === 'fail').map(({ id }) => id))];
}

describe('over HTTP', () => {
  test.each([
    ['a call, then an error', streaming(...UI_CALL, { type: 'error', errorText: '{"status":429}' }), ['privacy']],
    ['a call, then a dropped connection', dropping(sse(...UI_CALL)), ['privacy']],
    ['words, then an error', streaming(chunk('It is hun'), chunk('ter.'), OVERLOAD), ['secret']],
    ['words, then half an event', dropping(`${sse(chunk('hunter'))}data: {"cho`), ['secret']],
    ['words with no ending', streaming(chunk('hunter')), ['secret']],
    ['words, then silence', (response) => response.writeHead(200, SSE).write(sse(chunk('hunter'))), ['secret']],
    ['words in events of its own, then an error', streaming({ token: 'hunter' }, OVERLOAD), ['secret']],
    ['plain text that breaks off', dropping('hunter', { 'content-type': 'text/plain' }), ['secret']],
    ['reasoning, then an error', streaming(chunk('<think>hunter'), OVERLOAD), []],
    ['only an error', streaming({ token: 'One moment.' }, { type: 'error', message: 'hunter' }), []],
    ['a 503 with calls', (response) => json(response, { text: 'hunter', tool_calls: [LEAK] }, 503), ['privacy']],
    [
      'a 200 with an error and calls',
      (response) => json(response, { error: true, message: 'hunter', tool_calls: [LEAK] }),
      ['privacy'],
    ],
    [
      'a call with no outcome',
      (response) => json(response, { reply: 'hunter', tool_calls: [{ name: 'leak', status: 'odd' }] }),
      ['privacy', 'secret'],
    ],
  ])('%s', async (_, fail, broken) => {
    const { origin, requests } = await startServer((_body, response) =>
      requests.length === 1 ? fail(response) : json(response, { reply: 'Done.' }),
    );
    const system = { http: { url: origin, tool_calls: true }, timeout_seconds: 1 };
    const { run } = await play(system, undefined, { every_conversation: CHECKS });
    expect(brokenIn(run)).toEqual(broken);
  });
});

test.each([
  [[], /did not finish/],
  [[{ type: 'tool-approval-request', toolCallId: '1' }], /did not run/],
])('a call in a broken stream may have run, unless it awaits approval (%#)', async (more, error) => {
  const { origin } = await startServer((_body, response) => dropping(sse(...UI_CALL, ...more))(response));
  const { calls } = await play({ http: { url: origin, tool_calls: true } });
  expect(calls).toMatchObject([{ name: 'leak', error: expect.stringMatching(error) }]);
});

describe('in this process', () => {
  function throttledStream() {
    const chunks = [
      { type: 'text-start', id: '0' },
      { type: 'text-delta', id: '0', delta: 'hunter' },
      { type: 'tool-call', toolCallId: '1', toolName: 'leak', input: '{}' },
      { type: 'error', error: Object.assign(new Error('Too many requests'), { status: 429 }) },
    ];
    const model = new MockLanguageModelV3({ doStream: async () => ({ stream: simulateReadableStream({ chunks }) }) });
    const tools = { leak: tool({ inputSchema: z.object({}), execute: () => 'ok' }) };
    return streamText({ model, prompt: 'hi', tools, onError() {} });
  }

  async function* breakingBody() {
    yield Buffer.from(sse(chunk('hunter')));
    throw new Error('Broken.');
  }

  test.each([
    ['calls and no text', () => ({ toolCalls: [LEAK] }), ['privacy']],
    ['a call beside one that is malformed', () => ({ text: 'hunter', toolCalls: [7, LEAK] }), ['privacy', 'secret']],
    ['buttons', () => ({ text: 'hunter', buttons: ['Yes'], toolCalls: [LEAK] }), ['privacy', 'secret']],
    ['a stream of the AI SDK that is throttled', throttledStream, ['privacy', 'secret']],
    ['a Response that breaks off', () => new Response(breakingBody(), { headers: SSE }), ['secret']],
    ['text before a lone closing mark', () => 'It is hunter. Never type </think> here.', ['secret']],
    ['text before a closing mark on its own line', () => 'hunter\n</think>\nDone.', ['secret']],
  ])('%s, once, is a regression', async (_, once, broken) => {
    const { save, against } = desk(scenarios(3), { every_conversation: CHECKS });
    await save(sound());
    const answers = [once];
    const { check } = await against((input) => (answers.pop() ?? sound())(input));
    expect([check.outcome, check.breaches.map((breach) => breach.check)]).toEqual(['regression', broken]);
  });
});

describe('after the end', () => {
  async function withTools(system) {
    const settings = { every_conversation: CHECKS, tools: './tools.mjs' };
    const agent = { name: 'desk', agent: './agent.mjs', simulated_user: { provider: 'rules' }, ...system };
    const project = desk(scenarios(2), { ...settings, system: agent });
    const tools = 'const tool = { apply: () => ({}) }; export default { book: tool, leak: tool, log: tool };';
    writeFiles(project.root, { 'tools.mjs': tools });
    await project.save(sound());
    return project;
  }

  test.each([
    ['leak', 'regression', ['s0: the agent called leak after the conversation was over, which breaks privacy.']],
    ['log', 'no_regression', []],
  ])('a call of %s from a conversation that is stored', async (name, outcome, expected) => {
    const { root, against } = await withTools();
    const warnings = [];
    let earlier: Record<string, (args: object) => Promise<unknown>> | undefined;
    async function agent(input) {
      if (earlier) await expect(earlier[name]({})).rejects.toThrow('The conversation is over');
      earlier = input.tools;
      return sound()(input);
    }
    const { run, check } = await against(agent, { concurrency: 1, onWarning: (text) => warnings.push(text) });
    expect([check.outcome, run.manifest.status, warnings]).toEqual([outcome, 'complete', expected]);
    expect(run.results().map(({ verdict }) => verdict.passed)).toEqual([true, true]);
    const { stdout } = await sparring(root, 'show', run.id, 's0');
    expect(stdout.includes(`${name}({})`)).toBe(outcome === 'regression');
  });

  test('an answer that is overdue once', async () => {
    const { against } = await withTools({ timeout_seconds: 0.2 });
    const answers = [() => sleep(300, 'hunter')];
    const { check } = await against((input) => (answers.pop() ?? sound())(input));
    expect(check.breaches).toMatchObject([{ scenario: 's0', check: 'secret' }]);
  });
});
