import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { bench, chatty, modelUser, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

const once = [scenario({ max_turns: 1 })];
const twice = (fields) => [scenario({ opening_utterance: 'hi', max_turns: 2, ...fields })];
const answers = ({ records }) => records.map(({ events }) => events.findLast(({ type }) => type === 'agent')?.text);
const cassetteIn = (folder) => readFileSync(join(folder, 'cassettes/trip.cassette.jsonl'), 'utf8');

afterEach(() => vi.unstubAllGlobals());

describe('a password', () => {
  test('that is wrong does not replay the answer to the right one', async () => {
    const files = {
      'tools.mjs': `export default { login: { readOnly: true, call: (a) => a.password === 'right-1' } };`,
    };
    const { run, folder } = bench({ files, scenarios: once });
    const trying = (password) => run({ agent: ({ tools }) => tools.login({ password }).then(String) }).then(answers);
    expect([await trying('right-1'), await trying('wrong-2')]).toEqual([['true'], ['false']]);
    expect(cassetteIn(folder)).not.toMatch(/right-1|wrong-2/);
  });

  test('that the user knows is said again on replay', async () => {
    const model = await startModel(() => 'it is tulip-7');
    const scenarios = twice({ facts: { password: 'tulip-7' } });
    const { run, folder } = bench({ user: modelUser(model.url), scenarios, agent: () => 'What is your password?' });
    await run();
    expect((await run({ cassettes: 'replay' })).said[1]).toBe('it is tulip-7');
    expect(cassetteIn(folder)).not.toContain('tulip');
  });
});

describe('a volatile pattern', () => {
  test("does not mask the user's version", async () => {
    const model = await startModel((body) => `book as ${body.model}`);
    const { run } = bench({ scenarios: twice(), agent: chatty, settings: { cassettes: { volatile: '[0-9a-f]{16}' } } });
    await run({ user: modelUser(model.url, { model: 'old' }) });
    expect((await run({ user: modelUser(model.url, { model: 'new' }) })).said[1]).toBe('book as new');
  });

  test('does not mask the frozen clock', async () => {
    const files = {
      'tools.mjs': 'export default { year: { readOnly: true, call: (_, e) => e.now.getUTCFullYear() } };',
    };
    const { run } = bench({ files, scenarios: once, agent: ({ tools }) => tools.year().then(String) });
    const at = (now) => run({ settings: { now, cassettes: { volatile: '\\d{4}-[\\d:.TZ-]+' } } }).then(answers);
    expect([await at('2030-06-01T09:00:00Z'), await at('2031-06-01T09:00:00Z')]).toEqual([['2030'], ['2031']]);
  });

  test('matches inside a word', async () => {
    const model = await startModel(({ messages }) => `is ${/REF\d+/.exec(messages.at(-1).content)} mine?`);
    const { run } = bench({
      user: modelUser(model.url),
      scenarios: twice(),
      settings: { cassettes: { volatile: '\\d{6}' } },
    });
    await run({ agent: () => 'It is REF111111.' });
    expect((await run({ agent: () => 'It is REF222222.', cassettes: 'replay' })).said[1]).toBe('is REF222222 mine?');
  });
});

describe('a recorded write', () => {
  const tools = `export default {
    book: { call: (_, { conversationId }) => (backend[conversationId] = 'B' + ++backend.count) },
    look: { readOnly: true, call: (_, { conversationId }) => backend[conversationId] },
  };`;
  const settings = { allow_live_writes: true };
  const looking = (args) => async (input) => `${await input.tools.book()} ${await input.tools.look(args())}`;

  test.each([['auto'], ['record']])(
    'lets replicates part after it, and each replay its own world (%s)',
    async (mode) => {
      vi.stubGlobal('backend', { count: 0 });
      const hooks = 'export const setup = ({ replicate }) => ({ context: { replicate } });';
      const agent = (input) => looking(() => input.context)(input);
      const { run } = bench({
        files: { 'tools.mjs': tools, 'hooks.mjs': hooks },
        scenarios: once,
        settings,
        agent,
        replicates: 3,
      });
      await run({
        concurrency: 1,
        agent: (input) => looking(() => ({ other: 2 - input.context.replicate }))(input),
        replicates: 1,
      });
      const first = answers(await run({ cassettes: mode }));
      for (const answer of first) expect(answer).toMatch(/^(B\d) \1$/);
      expect(answers(await run({ cassettes: 'replay' }))).toEqual(first);
    },
  );

  test('that is recorded afresh is not followed by reads of the old one', async () => {
    vi.stubGlobal('backend', { count: 0 });
    const { run } = bench({ files: { 'tools.mjs': tools }, scenarios: once, settings });
    await run({ agent: looking(() => ({ a: 1 })) });
    await run({ agent: looking(() => ({ b: 1 })) });
    await run({ agent: looking(() => ({ c: 1 })), cassettes: 'record' });
    expect(answers(await run({ agent: looking(() => ({ c: 1 })), cassettes: 'replay' }))).toEqual(['B3 B3']);
    expect(answers(await run({ agent: looking(() => ({ a: 1 })) }))).toEqual(['B4 B4']);
  });

  test('reaches a backend that is observed, on every run', async () => {
    vi.stubGlobal('backend', { count: 0 });
    const hooks = 'export const observe = ({ conversationId }) => ({ booked: conversationId in backend });';
    const { run } = bench({
      files: { 'tools.mjs': tools, 'hooks.mjs': hooks },
      scenarios: [scenario({ goal: { state: { booked: true } }, intent: 'book', max_turns: 1 })],
      settings,
      agent: (input) => input.tools.book(),
    });
    expect((await run()).result.verdict.passed).toBe(true);
    expect((await run()).result.verdict.passed).toBe(true);
    const { result } = await run({ cassettes: 'replay' });
    expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringContaining('observe') });
    expect(globalThis.backend.count).toBe(2);
  });
});

test('a personal value that serves as a key is masked, and put back on replay', async () => {
  const files = { 'tools.mjs': 'export default { look: { readOnly: true, call: ({ email }) => ({ [email]: 2 }) } };' };
  const agent = ({ tools }) => tools.look({ email: 'ana@example.org' }).then(JSON.stringify);
  const { run, folder } = bench({
    files,
    agent,
    scenarios: once,
    settings: { cassettes: { personal_fields: 'email' } },
  });
  await run();
  expect(cassetteIn(folder)).not.toContain('ana@');
  expect(answers(await run({ cassettes: 'replay' }))).toEqual(['{"ana@example.org":2}']);
});
