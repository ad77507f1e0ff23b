import { expect, test, vi } from 'vitest';
import { programFor } from '../../src/cli/program.ts';
import { openRun } from '../../src/index.ts';
import { sparring } from '../support/cli.ts';
import { modelUser, scenario } from '../support/engine.ts';
import { folderWith, writeFiles } from '../support/folders.ts';
import { startCli, startRedis, until } from '../support/machines.ts';
import { startModel } from '../support/stand-in.ts';

vi.setConfig({ testTimeout: 60_000 });

/** Every call costs 0.01. */
const PRICES = { bot: { input: 1000, output: 0 }, person: { input: 1000, output: 0 } };
const TOOLS = `export default {
  look: { readOnly: true, apply: () => 'found' },
  book: { apply: (state) => { state.booked = true; } },
};`;
const LOG = (number) =>
  JSON.stringify({
    messages: [
      { role: 'user', content: `Can I move booking number ${number}?` },
      { role: 'assistant', content: 'Yes.' },
    ],
  });

/** The agent is a model too, with two calls for each answer, so the server sees all that a budget counts. */
async function setUp() {
  const state = { books: () => true };
  const server = await startModel(({ model, messages }) => {
    if (model !== 'bot') return messages.length === 1 ? '{}' : `book it, ${'x'.repeat(messages.length)}`;
    if (messages.at(-1).role === 'tool') return `Answer ${messages.length}`;
    const isLast = messages.filter(({ role }) => role === 'user').length === 2;
    const name = isLast && state.books(messages[1].content) ? 'book' : 'look';
    return { tool_calls: [{ id: 'c', type: 'function', function: { name, arguments: '{}' } }] };
  });
  const user = (settings) => modelUser(server.url, { model: 'person', max_turns: 2, ...settings });
  const model = { provider: 'openai_compatible', base_url: server.url, model: 'bot', system_prompt: 'Help.' };
  const settings = {
    scenarios: 'trips.json',
    tools: './tools.mjs',
    prices: PRICES,
    simulated_users: { other: user({ temperature: 0.1 }) },
    system: { model, simulated_user: user(), versions: { next: { model: { ...model, system_prompt: 'Assist.' } } } },
  };
  const files = {
    'sparring.yaml': settings,
    'trips.json': Array.from({ length: 6 }, (_, n) =>
      scenario({ id: `t${n}`, persona: `Traveller ${n}.`, opening_utterance: `trip ${n}`, goal: { book: {} } }),
    ),
    'tools.mjs': TOOLS,
  };
  const root = folderWith(files);
  return { root, files, settings, state, server, cli: (...args) => sparring(root, ...args) };
}

/** A whole run takes 30 calls, or 24 with the user replayed. Each limit falls in the command's last stage. */
const CASES = {
  run: { limit: 17 },
  'run --all-users': { limit: 42 },
  'run --save-baseline': { limit: 42 },
  'run --against base.json': {
    limit: 26,
    async prepare({ cli, state }) {
      await cli('run', '--replicates', '1', '--save-baseline', 'base.json');
      state.books = (opening) => opening !== 'trip 0';
    },
  },
  'compare --systems': { limit: 42 },
  noise: { limit: 42 },
  audit: { limit: 42 },
  'fork latest t0 --turn 1': { limit: 12, prepare: ({ cli }) => cli('run') },
  'fork latest t0 --search': {
    limit: 12,
    prepare({ cli, state }) {
      state.books = () => false;
      return cli('run');
    },
  },
  'runs rescore latest': {
    limit: 4,
    async prepare({ cli, root, settings }) {
      await cli('run');
      writeFiles(root, {
        'sparring.yaml': {
          ...settings,
          rubrics: [{ id: 'polite', question: 'Is it polite?', anchors: { 1: 'Rude', 2: 'Polite' }, pass_mark: 2 }],
        },
      });
    },
  },
  'simulated-users --probe': { limit: 5 },
  'simulated-users latest --review': { limit: 4, prepare: ({ cli }) => cli('run') },
  'scenarios derive latest': {
    limit: 4,
    prepare({ cli, root }) {
      writeFiles(root, { 'log.jsonl': [1, 2, 3, 4, 5, 6].map(LOG).join('\n') });
      return cli('runs', 'import', 'log.jsonl');
    },
  },
};

test.each(Object.entries(CASES))('%s keeps to --max-calls and --max-cost', async (line, { limit, prepare }) => {
  for (const flags of [
    ['--max-calls', `${limit}`],
    ['--max-cost', `${limit / 100}`],
  ]) {
    const project = await setUp();
    await prepare?.(project);
    const { requests } = project.server;
    requests.length = 0;
    const { code, stdout, stderr } = await project.cli(...line.split(' '), ...flags);
    expect(code, stdout + stderr).toBe(3);
    expect(requests.length).toBeLessThanOrEqual(limit);
    expect(requests.length).toBeGreaterThan(limit - 6);
  }
});

test.each([2, 11])('init keeps to %i calls, and has no prices for a cost limit', async (limit) => {
  const { server } = await setUp();
  const root = folderWith({ 'prompt.md': 'You help customers with bookings.' });
  const args = ['init', '--system-prompt', 'prompt.md', '--base-url', server.url, '--model', 'person'];
  expect(await sparring(root, ...args, '--max-cost', '1')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no prices'),
  });
  const { code, stdout, stderr } = await sparring(root, ...args, '--max-calls', `${limit}`);
  expect([code, server.requests.length], stdout + stderr).toEqual([3, limit]);
});

test.for([
  ['--max-calls', '52'],
  ['--max-cost', '0.52'],
])('on a queue, %s holds across workers, and the run resumes', async (flags, context) => {
  const { url } = await startRedis(context);
  const { files, server, root, cli } = await setUp();
  const workers = [1, 2].map(() => startCli(folderWith(files), ['worker', '--queue', url, '--concurrency', '2']));
  await until(() => workers.every(({ stderr }) => stderr.includes('Waiting for runs')));
  const { code, stdout, stderr } = await cli('run', '--queue', url, '--replicates', '3', ...flags);
  expect([code, server.requests.length], stdout + stderr).toEqual([3, 50]);
  expect(
    openRun('latest', root)
      .results()
      .map(({ verdict }) => verdict.passed),
  ).toEqual(Array(10).fill(true));
  // Too little for one conversation, so a worker has to refuse a call.
  expect([(await cli('run', '--queue', url, '--resume', '--max-calls', '3')).code, server.requests.length]).toEqual([
    3, 53,
  ]);
  expect((await cli('run', '--queue', url, '--resume')).code).toBe(0);
});

test('the cases above cover every command that takes a limit', async () => {
  const limited = (command, path) => [
    ...(command.options.some(({ long }) => long === '--max-calls') ? [path.join(' ')] : []),
    ...command.commands.flatMap((sub) => limited(sub, [...path, sub.name()])),
  ];
  // The tests of chat and generate have their own cases.
  const lines = ['init', 'chat', 'scenarios generate', ...Object.keys(CASES)];
  const names = limited(await programFor([]), []);
  expect(names.filter((name) => !lines.some((line) => `${line} `.startsWith(`${name} `)))).toEqual([]);
  expect(names).toHaveLength(11);
});
