import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectWith, sparring } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/folders.ts';
import { startServer, startStandIn } from '../support/stand-in.ts';

const projectFile = (user, more = '') => `scenarios: scenarios/
tools: ./tools.mjs
${more}
system:
  name: desk
  agent: ./agent.mjs
  simulated_user: ${user}
`;
const modelAt = (url, more = '') =>
  `{ provider: openai_compatible, base_url: "${url}", model: m, max_turns: 3${more} }`;

const files = {
  'sparring.yaml': projectFile('{ provider: rules }'),
  'scenarios/trips.yaml': `
- { id: oslo, persona: A nurse, goal: { book: { to: OSL } }, tags: [north] }
- { id: lisbon, persona: A cook, goal: { book: { to: LIS } } }`,
  'tools.mjs': 'export default { book: { apply: (state, args) => args } };',
  'agent.mjs': `export default async ({ tools, messages }) => {
    console.log('chatter');
    if (messages.length === 1) await tools.book({ to: 'OSL' });
    return 'Done \\u001b[2J' + messages.length;
  };`,
};

function everythingIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')).join();
}

test('run, show, list and export tell one story, and stdout holds nothing else', async () => {
  const folder = projectWith(files);
  const { code, json, stderr } = await sparring(folder, 'run', '--json');
  expect(code).toBe(0);
  expect(stderr).toContain('chatter');
  expect(json).toMatchObject({
    planned: 2,
    scored: 2,
    unscored: 0,
    completion: { passed: 1, of: 2, interval: [expect.closeTo(0.0945, 4), expect.closeTo(0.9055, 4)] },
    pass_k: [0.5],
    endings: { goal_reached: 1, user_left: 1 },
    cassette: { user: { hits: 0, misses: 0, stale: 0 }, tools: { hits: 0, misses: 0, stale: 0 } },
  });
  expect(json.run_id).toContain(json.suite_digest);

  writeFiles(folder, { 'sparring.yaml': 'not even: [yaml' });
  const below = join(folder, 'scenarios');
  expect((await sparring(below, 'show', json.run_id.slice(0, 8))).stdout).toMatch(/^1 of 2 passed \(50%, 95% interval/);
  const transcript = (await sparring(folder, 'show', 'latest', 'lisbon')).stdout;
  expect(transcript).toMatch(/Why it failed\s+Goal: book was called with to OSL, not LIS/);
  expect(transcript).not.toContain('\u001b');
  expect((await sparring(folder, 'runs', 'list', '--json')).json.runs).toMatchObject([
    { run_id: json.run_id, passed: 1 },
  ]);
  const exported = (await sparring(folder, 'runs', 'export', 'latest')).stdout.trim().split('\n').map(JSON.parse);
  expect(exported.map(({ scenario, passed }) => [scenario, passed])).toEqual([
    ['oslo', true],
    ['lisbon', false],
  ]);
  expect(exported[0].messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant']);
});

test('filters select scenarios, and one that matches nothing is refused', async () => {
  const folder = projectWith(files);
  expect((await sparring(folder, 'run', '--tag', 'north', '--replicates', '3', '--json')).json.planned).toBe(3);
  expect(await sparring(folder, 'run', '--scenario', 'olso')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "oslo"?'),
  });
});

test('rescore applies a corrected goal without running the agent, and keeps the first run', async () => {
  const folder = projectWith(files);
  await sparring(folder, 'run');
  writeFiles(folder, { 'scenarios/trips.yaml': files['scenarios/trips.yaml'].replace('LIS', 'OSL') });
  const { json, stderr } = await sparring(folder, 'runs', 'rescore', '--json');
  expect(json.completion.passed).toBe(2);
  expect(stderr).not.toContain('chatter');
  expect((await sparring(folder, 'runs', 'list', '--json')).json.runs.map(({ passed }) => passed)).toEqual([2, 1]);
});

test('all problems are given at once, with file, line, field and fix, before any model is called', async () => {
  const server = await startStandIn();
  const folder = projectWith({
    ...files,
    'sparring.yaml': projectFile(modelAt(server.url), 'replicats: 2'),
    'scenarios/bad.yaml': `id: bad
persona: A pilot
goal: { book: {} }
constraints:
  - { id: cap, state_at_turn: 9, utterance: cheap, checker: never_cal }`,
  });
  const { code, stderr } = await sparring(folder, 'run');
  expect(code).toBe(2);
  expect(stderr).toMatch(/^sparring\.yaml:3: replicats: .*"replicates"/m);
  expect(stderr).toMatch(/^scenarios\/bad\.yaml:5: constraints\[0\]\.state_at_turn: .*max_turns/m);
  expect(stderr).toMatch(/^scenarios\/bad\.yaml:5: constraints\[0\]\.checker: .*"never_call"/m);
  expect((await server.stats()).requests).toBe(0);
});

test.each([
  ['an empty suite', { 'scenarios/trips.yaml': '[]' }, /no scenario|empty/i],
  ['no address', { 'sparring.yaml': projectFile('{ provider: openai_compatible, model: m }') }, /yaml:7: .*base_url/],
  ['an unset variable', { 'sparring.yaml': projectFile(modelAt('$' + '{NO_SUCH_URL}')) }, /NO_SUCH_URL is not set/],
  ['no default export', { 'agent.mjs': 'export const talk = () => 1;' }, /agent\.mjs:talk/],
])('%s is refused with exit 2', async (_, changes, message) => {
  const { code, stderr } = await sparring(projectWith({ ...files, ...changes }), 'run');
  expect(stderr).toMatch(message);
  expect(code).toBe(2);
});

test('no key reaches a file or a message, whoever repeats it', async () => {
  const key = 'k3y-0f-the-te5t-5erver';
  const { origin, requests } = await startServer((body, response, { headers }) => {
    response.statusCode = body.messages.length > 4 ? 401 : 200;
    const said = `got ${headers.authorization.slice(7)}`;
    response.end(
      JSON.stringify(response.statusCode === 200 ? { choices: [{ message: { content: 'hi' } }] } : { error: said }),
    );
  });
  const folder = projectWith({
    ...files,
    '.env': `MY_LOGIN=${key}`,
    'sparring.yaml': projectFile(modelAt(origin, ', api_key_env: MY_LOGIN')),
    'agent.mjs': `export default ({ messages }) => 'I use ' + process.env.MY_LOGIN + ' n' + messages.length;`,
  });
  const { code, stdout, stderr } = await sparring(folder, 'run');
  expect(code).toBe(2);
  expect(requests[0].headers.authorization).toBe(`Bearer ${key}`);
  const written = everythingIn(join(folder, '.sparring')) + everythingIn(join(folder, 'cassettes'));
  expect(written).toContain('I use [secret]');
  expect(written + stdout + stderr).not.toContain(key);
});

test('prune needs a complete run of every version, and removes only what none of them used', async () => {
  const server = await startStandIn();
  const agent = (word) => `export default ({ messages, options }) => '${word} ' + options.tone + messages.length;`;
  const folder = projectWith({
    ...files,
    'sparring.yaml': `${projectFile(modelAt(server.url))}  versions: { curt: { options: { tone: curt } } }`,
    'agent.mjs': agent('old'),
  });
  await sparring(folder, 'run');
  writeFiles(folder, { 'agent.mjs': agent('new') });
  await sparring(folder, 'run');
  expect(await sparring(folder, 'cassettes', 'prune')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('sparring run --system curt'),
  });
  await sparring(folder, 'run', '--system', 'curt');
  expect((await sparring(folder, 'cassettes', 'prune', '--json')).json).toMatchObject({ kept: 10, removed: 4 });
  expect((await sparring(folder, 'run', '--replay', '--system', 'curt')).code).toBe(0);
  const shown = (await sparring(folder, 'cassettes', 'show', 'oslo')).stdout;
  expect(shown).toContain('agent: new curt1');
  expect(shown).not.toContain('old');
});

test('a TypeScript system with its own loop finds its case, with no copy of Sparring installed', async () => {
  const folder = folderWith({
    ...files,
    'sparring.yaml': files['sparring.yaml'].replace('agent: ./agent.mjs', 'callable: desk:talk'),
    'desk.ts': `import { currentCase } from 'sparring';
      export async function talk(): Promise<void> {
        const { tools, simulatedUser } = currentCase();
        await simulatedUser().opening('Hello!');
        await tools.book({ to: 'LIS' });
        await simulatedUser().end('Booked.');
      }`,
  });
  expect((await sparring(folder, 'run', '--json')).json.endings).toEqual({ goal_reached: 1, agent_ended: 1 });
});

test('drafts are passed over, unless they are named', async () => {
  const planned = async (scenarios) => {
    const folder = projectWith({
      ...files,
      'sparring.yaml': files['sparring.yaml'].replace('scenarios/', scenarios),
      'drafts/new.yaml': '{ id: draft, persona: A pilot, goal: { book: {} } }',
    });
    return (await sparring(folder, 'run', '--json')).json.planned;
  };
  expect([await planned('.'), await planned('drafts/')]).toEqual([2, 1]);
});
