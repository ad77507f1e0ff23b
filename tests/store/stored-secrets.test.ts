import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { scrubRecords } from '../../src/features/derive/scrub.ts';
import { containsSample, itemId } from '../../src/features/labels/item-id.ts';
import { computeSuiteIdentity } from '../../src/features/metrics/index.ts';
import { mergeRuns, openRun, rescore } from '../../src/index.ts';
import { agentIdentity } from '../../src/project/sources.ts';
import { fileDigest } from '../../src/source/file-digest.ts';
import { bench, modelUser, scenario, turnOf } from '../support/engine.ts';
import { folderWith } from '../support/folders.ts';
import { startModel } from '../support/stand-in.ts';

const turns = (max_turns, fields) => scenario({ opening_utterance: 'hi', max_turns, ...fields });
const digestOf = (text) => createHash('sha256').update(text).digest('hex').slice(0, 6);
const loseKey = () => void vi.stubEnv('XDG_STATE_HOME', folderWith());

function textIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths.map((path) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : '')).join('\n');
}

function withTools(tools, setup, state = {}) {
  vi.stubGlobal('testTools', tools);
  const module = `export default globalThis.testTools; export const state = ${JSON.stringify(state)};`;
  return bench({ ...setup, files: { 'tools.mjs': module } });
}

beforeEach(loseKey);
afterEach(() => {
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
});

test('an HTTP agent has the digest that 0.1.0 gave it, and only a key is no change', () => {
  const identityOf = (session_id, authorization = 'Token made-up-1') =>
    agentIdentity({ http: { url: 'http://localhost/chat', headers: { authorization }, body: { session_id } } }, '.');
  const { digest, sources } = identityOf('{conversation_id}');
  expect(sources.former).toBe('c3c5333d5a020ad8');
  expect(identityOf('fixed-session').digest).not.toBe(digest);
  expect(identityOf('{conversation_id}', 'Token made-up-2').digest).toBe(digest);
});

test("an edit to a data file is a change, unless it is to a key's value", () => {
  const digestFor = (data) => fileDigest(join(folderWith({ 'rules.json': data }), 'rules.json'));
  expect(digestFor({ requires_auth: 'manager_approval' })).not.toBe(digestFor({ requires_auth: 'self_service' }));
  expect(digestFor({ api_key: 'made-up-1' })).toBe(digestFor({ api_key: 'made-up-2' }));
});

test("a package's version is stored whatever the package is called", async () => {
  const { stored } = await bench({
    scenarios: [turns(1)],
    system: { agent: './agent.mjs' },
    files: {
      'agent.mjs': "import 'next-auth'; export default () => 'Hello.';",
      'node_modules/next-auth/package.json': { name: 'next-auth', version: '5.0.0-beta.25' },
      'node_modules/next-auth/index.js': '',
    },
  }).run();
  expect(openRun(stored.id, stored.root).manifest.sources.agent.packages).toEqual({ 'next-auth': '5.0.0-beta.25' });
});

test('the initial state is stored without its credentials, and read back exactly', async () => {
  const state = { users: [{ session_id: 'made-up-session', password: 'made-up-tulip' }] };
  const setup = { scenarios: [turns(1)], agent: () => 'Hello.', shard: { index: 1, count: 1 } };
  const { run, folder } = withTools({ book: { apply: () => ({}) } }, setup, state);
  const { stored } = await run();
  expect(textIn(join(folder, '.sparring'))).not.toContain('made-up');
  expect(stored.initialState()).toEqual(state);

  const key = process.env.XDG_STATE_HOME;
  loseKey();
  const merged = await mergeRuns({ root: folder, cassetteFolder: join(folder, 'cassettes') }, [stored]);
  vi.stubEnv('XDG_STATE_HOME', key);
  expect(merged.initialState()).toEqual(state);
});

test('a run holds no password or PIN, nor a digest to try guesses against, and is rescored with them', async () => {
  const card = { password: 'made-up-tulip', pin: '48 21' };
  const { run, load, folder } = withTools(
    { unlock: { apply: () => ({}) } },
    {
      scenarios: [turns(1, { facts: card, goal: { unlock: card } })],
      agent: ({ tools }) => tools.unlock(card).then(() => 'Unlocked with 48 21.'),
    },
  );
  const { stored } = await run();
  expect(textIn(join(folder, '.sparring'))).not.toMatch(/made-up|48 21|"check"/);
  expect((await rescore(await load(), openRun(stored.id, folder))).results()[0].verdict.passed).toBe(true);
});

test('a tagged suite with a password is the same suite without the key', async () => {
  const scenarios = [turns(1, { tags: ['login'], facts: { password: 'made-up-tulip' } })];
  const { stored } = await bench({ scenarios, agent: () => 'Hello.' }).run();
  const identity = computeSuiteIdentity(stored);
  loseKey();
  expect(computeSuiteIdentity(openRun(stored.id, stored.root))).toBe(identity);
});

test('a conversation has one label id with or without the key, and also answers to that of 0.1.0', async () => {
  const { run, folder } = withTools(
    { book: { apply: () => ({ access_token: 'made-up-1', session_token: 'made-up-2', authorization: 'ok' }) } },
    { scenarios: [turns(1)], agent: ({ tools }) => tools.book({ to: 'OSL' }).then(() => 'Done.') },
  );
  const { stored, result } = await run();
  const sample = { criterion: 'passed', covers: {} };
  const holds = (id) =>
    containsSample(openRun(stored.id, folder), { ...sample, items: [{ id, scenario: 'trip', replicate: 0 }] });
  const id = itemId(sample, stored, result);
  expect(holds('c1367ca4b3e602aab')).toBe(true);
  loseKey();
  expect([holds(id), holds('c0')]).toEqual([true, false]);
});

test('a cassette has no plain digest of a private value, and none at all of one that only a tool gave', async () => {
  const given = { pin: '4821', password: 'made-up-tulip', born: '1990-05-17' };
  const model = await startModel(() => 'yes, 4821 and 1990-05-17');
  const { run, folder } = withTools(
    {
      lookup: { readOnly: true, record: false, call: () => given },
      relative: { readOnly: true, call: () => ({ born: '1961-02-03' }) },
    },
    {
      user: modelUser(model.url),
      settings: { cassettes: { personal_fields: ['born'] } },
      scenarios: [turns(2, { goal: { relative: {} } })],
    },
  );
  const agent = async ({ messages, tools }) =>
    turnOf(messages) === 1 ? Object.values(await tools.lookup({})).join(', ') : 'Thanks.';
  const first = await run({ agent });
  expect((await run({ agent, cassettes: 'replay' })).said).toEqual(first.said);
  await run({ agent: ({ tools }) => tools.relative({}).then(() => 'Found.') });
  const text = textIn(join(folder, 'cassettes'));
  for (const value of Object.values(given)) expect(text).not.toContain(digestOf(value));
  expect(text).toContain('"result":{"born":"⟦born hidden⟧"}');
});

test("one scenario's personal words stay in another's tool results, but not in its messages", async () => {
  const { run, folder } = withTools(
    { search: { readOnly: true, call: () => ({ to: 'San Francisco' }) } },
    {
      settings: { cassettes: { personal_fields: ['city'] } },
      concurrency: 1,
      user: modelUser((await startModel(() => 'go on')).url),
      scenarios: [
        turns(2, { goal: { search: { direct: true } } }),
        turns(1, { id: 'home', goal: { search: {} }, facts: { city: 'San Francisco' } }),
      ],
      agent: async ({ tools, messages }) => `${turnOf(messages)}: ${(await tools.search({})).to}`,
    },
  );
  await run();
  expect((await run({ cassettes: 'replay' })).result.verdict.passed).toBe(false);
  expect(readFileSync(join(folder, 'cassettes/trip.cassette.jsonl'), 'utf8')).not.toContain('1: San Francisco');
});

test('derive removes every kind of credential before anything is drafted or sent', () => {
  const result = { session_token: 'made-up-session', pin: 'zq81', card: JSON.stringify({ cvv: 'zq7' }) };
  const events = [
    { type: 'user', turn: 1, text: 'It is zq81' },
    { type: 'tool', turn: 1, name: 'login', args: {}, result },
  ];
  expect(JSON.stringify(scrubRecords([{ scenario: 'a', replicate: 0, events }], 'salt'))).not.toMatch(/made-up|zq/);
});
