import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { programFor } from '../../src/cli/program.ts';
import * as library from '../../src/index.ts';
import { runExample } from '../agent/examples.ts';
import { projectWith } from '../support/cli.ts';
import { blocksOf, follow } from '../support/pages.ts';
import { freePort } from '../support/stand-in.ts';

// The examples of the 0.1.0 manual, as they were. Each edit below is an upgrade step in the changelog.
const read = (name) => readFileSync(`tests/fixtures/manual-0.1.0/${name}`, 'utf8');

/** The printed wording has changed. The counts, the verdicts and the exit codes have not. */
const REWORDED = [
  / One scenario is \d+ points\./g,
  /^…club {2}the agent departs.*\n/gm,
  /^No calibration against.*\n/gm,
];
const page = (name) => REWORDED.reduce((text, wording) => text.replace(wording, ''), read(name));

test("the README's project runs", async () => {
  expect(await follow(blocksOf(page('README.md')), projectWith({}))).toBe(1);
});

test('the tutorial finds its regression, and the library example runs', async () => {
  const blocks = blocksOf(page('tutorial.md'));
  expect(await follow(blocks, projectWith({}))).toBe(5);
  const root = projectWith({});
  await follow([...blocks.slice(0, 4), ...blocksOf(page('reference.md'))], root);
  expect(execFileSync(process.execPath, ['check.mjs'], { cwd: root, encoding: 'utf8' })).toBe('0 worse\n');
});

test('the tutorial on labels reaches its decision, once its stand-in is not probed', async () => {
  const upgraded = page('validating.md').replaceAll('max_turns: 1 }', 'max_turns: 1, probe: false }');
  const blocks = blocksOf(upgraded.replaceAll('8787', String(await freePort())));
  const root = projectWith({ 'stand-in.mjs': blocks.find(({ file }) => file === 'stand-in.mjs').content });
  const server = spawn(process.execPath, ['stand-in.mjs'], { cwd: root, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void server.kill());
  await once(server.stdout, 'data');
  expect(await follow(blocks, root)).toBe(13);
});

const agentBlocks = blocksOf(page('agents.md'));

test.each(agentBlocks.filter(({ file }) => !file).map(({ text }) => text))(
  'an agent is reached by %j',
  async (text) => {
    const { json: report, stderr } = await runExample(text, agentBlocks);
    expect(report.completion, stderr).toMatchObject({ passed: 1, of: 1 });
  },
);

test('every command, option and export is still there', async () => {
  const { exports, commands } = JSON.parse(read('names.json'));
  expect(Object.keys(library)).toEqual(expect.arrayContaining(exports.split(' ')));
  const program = await programFor([]);
  for (const [name, options] of Object.entries(commands)) {
    const command = name
      .split(' ')
      .reduce((parent, word) => parent.commands.find((one) => one.name() === word), program);
    expect(
      command.options.map(({ long }) => long),
      name,
    ).toEqual(expect.arrayContaining(options.split(' ')));
  }
});
