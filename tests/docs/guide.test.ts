import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadProject } from '../../src/index.ts';
import { projectWith, sparring } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { blocksIn, follow } from '../support/pages.ts';
import { startModel } from '../support/stand-in.ts';

const guide = (name, heading) => blocksIn(`docs/guide/${name}.md`, heading);

const SELF_CONTAINED = ['scenarios', 'checks', 'suites', 'failures', 'ci'];
const TESTED_BELOW = ['getting-started', 'simulated-users', 'comparing', 'release'];
const TESTED_ELSEWHERE = {
  agents: 'tests/agent/docs.test.ts',
  tools: 'tests/engine/faults.test.ts',
  conversations: 'tests/fuller/manual.test.ts',
  comparing: 'tests/features/compare/versions.test.ts',
};

async function serveModel(reply) {
  const { url } = await startModel(reply);
  vi.stubEnv('MODEL_URL', url);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test('every page of the guide that has examples is followed by a test', () => {
  const pages = readdirSync('docs/guide').map((file) => file.replace('.md', ''));
  const followed = [...SELF_CONTAINED, ...TESTED_BELOW, ...Object.keys(TESTED_ELSEWHERE)];
  expect(pages.filter((name) => guide(name).length > 0 && !followed.includes(name))).toEqual([]);
  for (const [name, file] of Object.entries(TESTED_ELSEWHERE)) {
    expect(readFileSync(file, 'utf8')).toContain(`docs/guide/${name}.md`);
  }
});

test("the README's project runs", async () => {
  expect(await follow(blocksIn('README.md'), projectWith({}))).toBeGreaterThan(0);
});

test.each(SELF_CONTAINED)('%s.md does what it says', async (name) => {
  const root = projectWith({ 'package.json': { devDependencies: { sparring: '*' } } });
  expect(await follow(guide(name), root)).toBeGreaterThan(1);
});

test('the last settings of checks.md load', async () => {
  const root = projectWith({});
  await follow(
    guide('checks').filter(({ content }) => content),
    root,
  );
  expect((await loadProject(root)).settings.rubrics).toHaveLength(1);
});

test('getting-started.md does what it says, and so does the example of the library', async () => {
  const blocks = guide('getting-started');
  expect(await follow(blocks, projectWith({}))).toBe(5);

  const root = projectWith({});
  await follow([...guide('getting-started', 'Make a project'), ...blocksIn('docs/reference/library.md')], root);
  expect(execFileSync(process.execPath, ['check.mjs'], { cwd: root, encoding: 'utf8' })).toBe('0 worse\n');
});

test('simulated-users.md does what it says', async () => {
  await serveModel(() => 'it is 00417');
  const root = projectWith({});
  expect(await follow(guide('simulated-users'), root)).toBe(5);
  expect((await sparring(root, 'run', '--user', 'offline', '--json')).json.completion.passed).toBe(1);
});

test('comparing.md does what it says, up to its models', async () => {
  const blocks = guide('comparing');
  const models = blocks.findIndex(({ file }) => file === 'sparring.yaml');
  expect(await follow(blocks.slice(0, models), projectWith({}))).toBe(7);
});

test('release.md does what it says', async () => {
  // A careless reader: it takes "No refund has been started yet" for a success.
  await serveModel(({ messages }) => {
    const prompt = JSON.stringify(messages);
    const verdict = { reason: 'It has the phrase.', met: prompt.includes('refund has been started') };
    return prompt.includes('You check whether') ? JSON.stringify(verdict) : 'my parcel came broken, refund please';
  });
  const root = projectWith({});
  const rate = (sheet) => {
    const [header, ...rows] = readFileSync(join(root, sheet), 'utf8').trim().split('\r\n');
    const answer = (row) => (sheet === 'realism.csv' || row.includes('Your refund') ? 'yes' : 'no');
    const rated = rows.map((row) => row.replace(/,,,$/, `,${answer(row)},made-up,`));
    writeFiles(root, { [sheet]: [header, ...rated].join('\r\n') });
  };
  let commands = 0;
  for (const block of guide('release')) {
    const [, sheet] = /labels import (\S+)/.exec(block.text) ?? [];
    if (sheet) rate(sheet);
    // The stand-in would fail the probe.
    const content = block.content?.replace(/(model: qwen[\d.]+)(,|\n {4})/, '$1$2probe: false$2');
    commands += await follow([{ ...block, content }], root);
  }
  expect(commands).toBe(10);

  const { json } = await sparring(root, 'simulated-users', '--real', 'latest', '--json');
  expect(json).toMatchObject({ validated: false, realistic: 0, sampled: 0, lower_bound: 0 });
  expect(json.beside_real.simulated.conversations).toBe(60);
});
