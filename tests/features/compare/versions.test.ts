import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { renderVersions } from '../../../src/features/compare/index.ts';
import { compareRuns, compareVersions, defineProject, renderJunit, renderMarkdown } from '../../../src/index.ts';
import { projectWith, sparring } from '../../support/cli.ts';
import { virtualClock } from '../../support/clock.ts';
import { scenario } from '../../support/engine.ts';
import { folderWith } from '../../support/folders.ts';
import { blocksIn, follow } from '../../support/pages.ts';
import { freePort, startModel } from '../../support/stand-in.ts';
import { deskFiles, storeRun, times } from './support.ts';
import { desk } from './timed.ts';

test('a version is marked only when another is shown to beat it on all three', async () => {
  virtualClock();
  const { run } = desk(16);
  const slow = { model: 'large', ms: 900 };
  const runs = [];
  for (const options of [
    { ...slow, name: 'bad', fails: 12 },
    {},
    slow,
    { name: 'quick', model: 'large', fails: 12 },
    { ...slow, model: 'unpriced', fails: 12 },
  ]) {
    runs.push(await run(options));
  }
  const versions = compareVersions(runs);
  expect(versions.versions.map(({ name, beatenBy, cheaperAndFaster }) => [name, beatenBy, cheaperAndFaster])).toEqual([
    ['bad', ['small'], []],
    ['small', [], []],
    ['large', [], ['small']],
    ['quick', [], []],
    ['unpriced', [], []],
  ]);
  expect(renderVersions(versions)).toMatch(/^bad \(large\) +4 of 16 +0\.0114 +0\.0454 +917 ms +small$/m);
  expect(renderMarkdown({ versions })).toContain('| unpriced | 4 of 16 | unknown | unknown | 917 ms |  |');
});

test('a difference that two versions alone would show is undecided among four', () => {
  const root = folderWith();
  const runs = [times('P', 20), times('F', 6, 'P', 14), times('P', 20), times('P', 20)].map((one) =>
    storeRun(root, one),
  );
  expect(compareRuns(runs[0], runs[1])).toMatchObject({ verdict: 'worse', p: expect.closeTo(1 / 32) });
  const versions = compareVersions(runs);
  expect(versions.comparisons[0].success).toMatchObject({ verdict: 'undecided', adjustedP: expect.closeTo(6 / 32) });
  expect(renderJunit({ versions })).toContain('failures="0"');
  expect(() => compareVersions([...runs, runs[0]])).toThrow('named twice');
});

test("the table does not hide a version's breach, nor its unscored conversations", () => {
  const root = folderWith();
  const result = (index) => ({ checks: [{ id: 'privacy', outcome: index ? 'pass' : 'fail', critical: true }] });
  const versions = compareVersions([
    storeRun(root, 'P P P'),
    storeRun(root, 'F P P', { result }),
    storeRun(root, 'P ? P'),
  ]);
  expect(versions.whole).toBe(false);
  expect(renderVersions(versions)).toMatch(/Breach: .*privacy.*2 of 3, 1 unscored/s);
  expect(renderJunit({ versions })).toContain('failures="1" errors="1"');
});

test('a wrong name is refused before any run, and stored runs give the same table', async () => {
  const files = deskFiles(10);
  files['sparring.yaml'].system.versions.other = { options: { broken: 1 } };
  const root = projectWith(files);
  for (const [last, message] of [
    ['othr', 'other'],
    ['desk', 'named twice'],
  ]) {
    const { code, stderr } = await sparring(root, 'compare', '--systems', 'desk', 'broken', last);
    expect([code, stderr.includes(message), stderr.includes('Running')]).toEqual([2, true, false]);
  }
  const markdown = ['--markdown', 'table.md', '--json'];
  const { code, json } = await sparring(root, 'compare', '--systems', 'desk', 'broken', 'other', ...markdown);
  expect([code, ...json.versions.map(({ passed }) => passed)]).toEqual([0, 10, 2, 9]);
  expect((await sparring(root, 'compare', ...json.versions.map(({ run_id }) => run_id), ...markdown)).json).toEqual(
    json,
  );
  expect(readFileSync(join(root, 'table.md'), 'utf8')).toContain('| broken | 2 of 10 | not recorded |');
});

test('versions of a started server take turns on its port', async () => {
  const port = await freePort();
  const files = deskFiles(2);
  const version = (TOKENS) => ({ start: { env: { TOKENS } } });
  Object.assign(files['sparring.yaml'], { prices: { m: { input: 1e6, output: 0 } } }).system = {
    http: { url: `http://127.0.0.1:${port}/chat`, tool_calls: true },
    start: { run: 'node server.mjs', env: { PORT: String(port), TOKENS: '1' } },
    model_name: 'm',
    versions: { b: version('2'), c: version('3') },
    simulated_user: { provider: 'rules', max_turns: 1 },
  };
  const server = `import { createServer } from 'node:http';
    const answer = { text: 'Done.', tool_calls: [{ name: 'finish', args: {}, result: {} }], usage: { input_tokens: +process.env.TOKENS } };
    createServer((_, response) => response.setHeader('content-type', 'application/json').end(JSON.stringify(answer))).listen(process.env.PORT, '127.0.0.1');`;
  const { json, stderr } = await sparring(
    projectWith({ ...files, 'server.mjs': server }),
    'compare',
    '--systems',
    'agent',
    'b',
    'c',
    '--json',
  );
  expect(
    json.versions?.map(({ cost }) => cost),
    stderr,
  ).toEqual([1, 2, 3]);
});

test("the manual's versions run as it says", async () => {
  const call = { id: '1', type: 'function', function: { name: 'book', arguments: '{"to":"OSL"}' } };
  const { url, requests } = await startModel(({ messages }) =>
    messages.length === 2 ? { tool_calls: [call] } : 'Booked.',
  );
  vi.stubEnv('MODEL_URL', url);
  onTestFinished(() => void vi.unstubAllEnvs());
  const root = projectWith({
    'scenarios/trips.json': Array.from({ length: 12 }, (_, n) => scenario({ id: `s${n}` })),
    'tools.mjs': 'export default { book: { apply: () => ({ booked: true }) } };',
  });
  expect(await follow(blocksIn('docs/guide/comparing.md', 'Weigh cost and speed'), root)).toBe(2);
  expect(new Set(requests.map(({ body }) => `${body.model} ${body.messages[0].content}`))).toEqual(
    new Set(['small-1', 'medium-1', 'large-1'].map((model) => `${model} You book flights.`)),
  );
});

async function versionOf(main, version) {
  const root = folderWith({
    's.json': [scenario({ goal: 'A flight is booked.' })],
    'agent.mjs': 'export default () => "hi";',
    'other.md': 'Other.',
  });
  const simulated_user = { provider: 'openai_compatible', base_url: 'http://127.0.0.1:1/v1', model: 'u' };
  const system = { ...main, versions: { other: version }, simulated_user };
  return (await defineProject({ scenarios: 's.json', system }, root)).systems[1];
}

const SERVER = { base_url: 'http://127.0.0.1:1/v1', api_key_env: 'DESK_KEY', headers: { 'x-team': 'desk' } };
const PLAIN = { provider: 'openai_compatible', model: 'a', temperature: 0, system_prompt: 'Help.' };
const MODEL = { ...PLAIN, ...SERVER };
const WHOLE = { provider: 'openai', model: 'b', system_prompt: 'Be brief.' };

test.each([
  ['b', { ...MODEL, model: 'b' }],
  [{ temperature: null }, { ...MODEL, temperature: null }],
  [{ system_prompt_file: 'other.md' }, { ...MODEL, system_prompt: undefined, system_prompt_file: 'other.md' }],
  [{ base_url: 'http://127.0.0.1:2/v1' }, { ...PLAIN, base_url: 'http://127.0.0.1:2/v1' }],
  [
    { provider: 'anthropic', model: 'b' },
    { ...PLAIN, provider: 'anthropic', model: 'b' },
  ],
  [WHOLE, WHOLE],
])('a version with the model %j', async (model, expected) => {
  expect((await versionOf({ model: MODEL }, { model })).model).toEqual(expected);
});

test('a part of a request is merged, a whole one replaces, and options merge at the top only', async () => {
  const http = {
    url: 'http://127.0.0.1:1/chat',
    headers: { a: '1' },
    body: { q: '{message}', llm: { name: 'a', top: 1 } },
  };
  const main = { http, model_name: 'a', options: { one: 1, deep: { x: 1 } } };
  const merged = await versionOf(main, { http: { body: { llm: { name: 'b' } } }, options: { deep: { y: 2 } } });
  expect(merged.http).toEqual({ ...http, body: { q: '{message}', llm: { name: 'b', top: 1 } } });
  expect(merged.options).toEqual({ one: 1, deep: { y: 2 } });
  const url = 'http://127.0.0.1:2/chat';
  for (const whole of [url, { url }]) expect((await versionOf(main, { http: whole })).http).toEqual({ url });
  expect(
    (await versionOf({ http: { url, model: 'a' }, model_name: 'a' }, { http: { model: 'b' } })).model_name,
  ).toBeUndefined();
});

test.each([
  [{ model: 'b' }, /versions\.other\.model.*Add provider.*pass the name in options/s],
  [{ http: { headers: { a: '1' } } }, /Add url: there is no system\.http/],
  [{ model: { modle: 'b' } }, /modle.*model/s],
])('a version %j that cannot be completed says what to add', async (version, message) => {
  await expect(versionOf({ agent: './agent.mjs' }, version)).rejects.toThrow(message);
});
