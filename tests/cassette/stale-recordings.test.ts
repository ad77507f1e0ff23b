import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { openRun } from '../../src/index.ts';
import { serveUserOf } from '../store/frozen.ts';
import { sparring } from '../support/cli.ts';
import { scenario } from '../support/engine.ts';
import { folderWith, writeFiles } from '../support/folders.ts';

function shop(tools, agent, settings = '') {
  const folder = folderWith({
    'sparring.yaml': `scenarios: s.json\ntools: ./tools.mjs\nallow_live_writes: true\nsystem: { agent: ./app.mjs, simulated_user: { provider: rules } }\n${settings}`,
    's.json': [scenario({ opening_utterance: 'hi', max_turns: 1, goal: { price: {} } })],
    'prices.json': { a: 1, b: 2 },
    'tools.mjs': `import { readFileSync, writeFileSync } from 'node:fs';
      const read = () => JSON.parse(readFileSync('prices.json', 'utf8')); let cached;
      export default { ${tools} };`,
    'app.mjs': `export default async ({ tools }) => JSON.stringify([${agent}]);`,
  });
  return { folder, run: async (...flags) => (await sparring(folder, 'run', '--json', ...flags)).json };
}

test.each([
  ['at each call', 'read()'],
  ['once, and keeps', '(cached ??= read())'],
])('a recording is stale after a change to a file that the tool reads %s', async (_, prices) => {
  const { folder, run } = shop(
    `price: { readOnly: true, call: ({ of }) => ${prices}[of] }`,
    "await tools.price({ of: 'a' }), await tools.price({ of: 'b' })",
  );
  await run();
  expect((await run('--replay')).cassette.tools).toMatchObject({ hits: 2 });
  expect(Object.keys(openRun('latest', folder).manifest.sources.fixtures.data)).toEqual(['prices.json']);

  writeFiles(folder, { 'prices.json': { a: 8, b: 9 } });
  expect(await run('--replay')).toMatchObject({ scored: 0 });
  expect(openRun('latest', folder).results()[0].error).toContain('prices.json');
  expect((await run()).cassette.tools).toMatchObject({ hits: 0, stale: 2 });
  expect((await run('--replay')).cassette.tools).toMatchObject({ hits: 2 });
});

test('a file that the tools also write is their backend, and makes nothing stale', async () => {
  const { run } = shop(
    "price: { readOnly: true, call: read }, raise: { call: () => writeFileSync('prices.json', '{}') }",
    'await tools.price({}), await tools.raise({})',
  );
  await run();
  expect((await run('--replay')).cassette.tools).toMatchObject({ hits: 2 });
});

test("cassettes may lie in the project's own folder, where they are none of its data and hide no change to it", async () => {
  const { folder, run } = shop(
    'price: { readOnly: true, call: read }',
    'await tools.price({})',
    'cassettes: { folder: . }',
  );
  await run();
  expect(existsSync(join(folder, 'trip.cassette.jsonl'))).toBe(true);
  expect((await run('--replay')).cassette.tools).toMatchObject({ hits: 1 });
  const { agent, fixtures } = openRun('latest', folder).manifest.sources;
  expect([agent.data, Object.keys(fixtures.data)]).toEqual([undefined, ['prices.json']]);

  const tools = readFileSync(join(folder, 'tools.mjs'), 'utf8').replace('call: read', 'call: () => read().a');
  for (const edit of [{ 'prices.json': { a: 8 } }, { 'tools.mjs': tools }]) {
    writeFiles(folder, edit);
    expect(await run('--replay')).toMatchObject({ scored: 0 });
    expect((await run()).cassette.tools).toMatchObject({ hits: 0, stale: 1 });
    expect((await run('--replay')).cassette.tools).toMatchObject({ hits: 1 });
  }
});

function storedByFirstRelease() {
  const folder = folderWith();
  cpSync('tests/fixtures/formats/project-v1', folder, { recursive: true });
  return folder;
}

test('a recording of 0.1.0 is stale where its runs show that the tools were edited since', async () => {
  const folder = storedByFirstRelease();
  await serveUserOf(folder);
  cpSync(join(folder, 'runs'), join(folder, '.sparring/runs'), { recursive: true });
  const run = (...flags) => sparring(folder, 'run', '--json', ...flags);
  const unchanged = await run('--replay');
  expect([unchanged.json.cassette.tools.hits, unchanged.stderr]).toEqual([1, expect.not.stringContaining('--record')]);
  writeFiles(folder, { 'tools.mjs': readFileSync(join(folder, 'tools.mjs'), 'utf8').replace('100 +', '900 +') });
  for (const flags of [['--replay'], []]) {
    expect((await run(...flags)).json.cassette.tools).toMatchObject({ hits: 0, stale: 1 });
  }
});

test('a recording of 0.1.0 is replayed with a warning where nothing shows which code made it', async () => {
  const { json, stderr } = await sparring(storedByFirstRelease(), 'run', '--json', '--replay');
  expect([json.cassette.tools.hits, stderr]).toEqual([1, expect.stringContaining('--record')]);
});

test.each([
  ['as it was stored', false],
  ["once it is tied to today's code", true],
])('an agent that polls is not blamed for the one answer of a recording of 0.1.0, %s', async (_, isTied) => {
  const folder = storedByFirstRelease();
  await serveUserOf(folder);
  const run = async (...flags) => (await sparring(folder, 'run', '--json', ...flags)).json;
  if (isTied) await run();
  const cassette = readFileSync(join(folder, 'cassettes/oslo.cassette.jsonl'), 'utf8');
  expect(cassette.includes('"former_key":"51ad08e1e7fd0652"')).toBe(isTied);
  expect(cassette.includes('"key":"51ad08e1e7fd0652"')).toBe(!isTied);

  const agent = readFileSync(join(folder, 'agent.mjs'), 'utf8');
  const booking = 'await tools.book({ member, price });';
  const runWith = (code) => {
    writeFiles(folder, { 'agent.mjs': agent.replace(booking, code) });
    return run('--replay');
  };
  expect(await runWith(`await tools.fare(); ${booking}`)).toMatchObject({ completion: { passed: 1 } });
  const givesUp = "throw new Error('The fare never dropped.');";
  expect(await runWith(givesUp)).toMatchObject({ scored: 1, completion: { passed: 0 } });
  expect(await runWith(`if ((await tools.fare()).price === price) ${givesUp}`)).toMatchObject({ scored: 0 });
  expect(openRun('latest', folder).results()[0].error).toContain('only the first answer');
});

test("a wrapped tool's recording of 0.1.0 replays only where a baseline shows that the agent is the same", async () => {
  const agent = `import { wrapTools } from 'sparring';
const tools = wrapTools({ book: async () => ({ ref: 'R1' }) });
export default async () => JSON.stringify(await tools.book({ to: 'OSL' }));`;
  const folder = folderWith({
    'sparring.yaml': 'scenarios: s.json\nsystem: { agent: ./app.mjs, simulated_user: { provider: rules } }',
    's.json': [scenario({ opening_utterance: 'hi', max_turns: 1 })],
    'app.mjs': agent,
    'cassettes/trip.cassette.jsonl': readFileSync('tests/fixtures/formats/wrapped-v1/trip.cassette.jsonl', 'utf8'),
  });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(resolve('.'), join(folder, 'node_modules/sparring'), 'junction');
  const hits = async () => (await sparring(folder, 'run', '--json', '--replay')).json.cassette.tools.hits;
  expect(await hits()).toBe(0);
  cpSync('tests/fixtures/formats/wrapped-v1/baseline.json', join(folder, 'baselines/agent.json'));
  expect(await hits()).toBe(1);
  writeFiles(folder, { 'app.mjs': agent.replace('R1', 'R2') });
  expect(await hits()).toBe(0);
});
