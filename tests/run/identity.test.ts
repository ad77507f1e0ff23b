import { appendFileSync, cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentChangesSince } from '../../src/run/sources/agent-changes.ts';
import { parseModule } from '../../src/source/syntax.ts';
import { openRun } from '../../src/store/runs.ts';
import { changedParts, formerIdentity, sameAgent } from '../../src/store/sources.ts';
import { sparring } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/folders.ts';

const FS = "import fs from 'node:fs';\n";
const BOOKS = 'export default async ({ tools }) => (await tools.book({}), "Done.");';
const TOOLS = 'export default { book: { apply: () => ({ id: 1 }) } };';
const toolsWith = (seats) => `export default { book: { apply: async () => ({ seats: ${seats} }) } };`;

const project = (files = {}, settings = {}) => ({
  'sparring.yaml': {
    scenarios: 's.json',
    tools: './tools',
    concurrency: 1,
    system: { agent: './agent', simulated_user: { provider: 'rules' } },
    ...settings,
  },
  's.json': ['a', 'b', 'c'].map((id) => ({
    id,
    persona: 'P',
    opening_utterance: id,
    max_turns: 1,
    goal: { book: {} },
  })),
  ...(!files['agent.ts'] && { 'agent.mjs': BOOKS }),
  ...(!files['tools.ts'] && { 'tools.mjs': TOOLS }),
  ...files,
});

async function run(folder, ...args) {
  const { code, stderr, json } = await sparring(folder, 'run', '--json', ...args);
  expect([code, stderr]).toEqual([0, expect.any(String)]);
  return openRun(json.run_id, folder);
}

const changes = ({ manifest: a }, { manifest: b }) => [...(sameAgent(a, b) ? [] : ['agent']), ...changedParts(a, b)];

test('comments, formatting and types are no change, and anything that runs differently is', () => {
  const digestOf = (text) => parseModule(text, '.ts').digest;
  const plain = digestOf('import { a } from "./a"; export const f = x => ({ k: [a, x, 1000] });');
  const dressed = `import { a, B } from './a'\nimport type { C } from './c'\ninterface D {}
    /** Doc */ export const f = (x: B): C => ({\n  'k': [a!, x as D, 1_000,], // why\n})`;
  expect(digestOf(dressed)).toBe(plain);
  expect(parseModule("import { T } from './t'; import './e'; let a: T; // import './c'", '.ts').imports).toEqual([
    './e',
  ]);
  const others = [
    'f(0)',
    'f("0")',
    'f("")',
    'f()',
    'f(false)',
    'f(null)',
    'f([,1])',
    'f([1])',
    'f(/a/)',
    'f(/a/i)',
    'f(`a `)',
    'f(`a`)',
    'f("a // b")',
    'f("a // c")',
    'a.b',
    'a[b]',
    'a?.b',
    'a++',
    '++a',
    'f({a})',
    'f({[a]: a})',
    '() => { return\n1 }',
    '() => { return 1 }',
    '(a + b) * c',
    'a + b * c',
  ];
  expect(new Set(others.map(digestOf)).size).toBe(others.length);
  // Stored digests depend on this value, so a parser that changes it needs a migration.
  expect(plain).toBe('1cd2df0d0134bd90');
});

test.each([
  [
    'a path alias',
    {
      'tsconfig.json': { compilerOptions: { paths: { '@/*': ['./lib/*'] } } },
      'tools.ts': `import n from '@/db';${toolsWith('n')}`,
    },
    'lib/db.ts',
  ],
  [
    'package imports',
    { 'package.json': { imports: { '#db': './lib/db.mjs' } }, 'tools.mjs': `import n from '#db';${toolsWith('n')}` },
    'lib/db.mjs',
  ],
  [
    'a workspace link',
    { 'lib/package.json': { name: 'db', exports: './db.mjs' }, 'tools.mjs': `import n from 'db';${toolsWith('n')}` },
    'lib/db.mjs',
  ],
  [
    'a dynamic import',
    { 'tools.mjs': toolsWith("(await import('./lib/' + 'db'.trim() + '.mjs')).default") },
    'lib/db.mjs',
  ],
  [
    'a computed import',
    { 'tools.mjs': toolsWith("(await import(['.', 'lib', 'db.mjs'].join('/'))).default") },
    'lib/db.mjs',
  ],
  [
    'a computed import in TypeScript',
    { 'tools.ts': toolsWith("(await import(['.', 'lib', 'db.ts'].join('/'))).default") },
    'lib/db.ts',
  ],
  [
    'a read at load',
    { 'tools.ts': `${FS}const n = fs.readFileSync('lib/db.txt', 'utf8');${toolsWith('n')}` },
    'lib/db.txt',
  ],
  [
    'a read in a call',
    {
      'tools.mjs': `import { readFile } from 'node:fs/promises';${toolsWith("await readFile(new URL('lib/db.txt', import.meta.url), 'utf8')")}`,
    },
    'lib/db.txt',
  ],
  [
    'a folder that is listed',
    {
      'lib/other.txt': '',
      'tools.mjs': FS + toolsWith("fs.readdirSync('lib').map((name) => fs.readFileSync('lib/' + name, 'utf8'))"),
    },
    'lib/db.txt',
  ],
])('a fixture that changes behind %s is a change of the fixtures', async (_, files, file) => {
  const folder = folderWith(project({ ...files, [file]: 'export default 5;' }));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(join(folder, 'lib'), join(folder, 'node_modules/db'), 'junction');
  const before = await run(folder);
  writeFiles(folder, { [file]: 'export default 0;' });
  expect(changes(before, await run(folder))).toEqual(['fixtures']);
  expect(await agentChangesSince(before)).toEqual([]);
});

test('imports that lead nowhere and a broken tsconfig.json do not stop an agent that never needs them', async () => {
  const unused =
    "const later = () => [import('missing'), import('./s.json/x'), import('#none'), import('https://a.test/b.js')];";
  const files = { 'agent.mjs': unused + BOOKS, 'tsconfig.json': { extends: '@missing/tsconfig' } };
  expect(Object.keys((await run(folderWith(project(files)))).manifest.sources.agent.code)).toEqual(['agent.mjs']);
});

const READER = {
  'read.mjs': `${FS}export const read = (name) => fs.readFileSync(new URL(name, import.meta.url), 'utf8');`,
  'agent.mjs': `${FS}import { read } from './read.mjs';
    read('.env'); read('config.json');
    export default async ({ tools, message }) => {
      if (process.env.DIE === message) process.kill(process.pid, 'SIGKILL');
      fs.appendFileSync('calls.log', Math.random() + '\\n');
      fs.writeFileSync('db.json', String(Number(read('db.json')) + 1));
      await tools.book({});
      return read('prompts/' + message + '.md');
    };`,
  'tools.mjs': `import { read } from './read.mjs';\n${toolsWith("read('seats.txt')")}`,
  '.env': 'MY_API_KEY=first-secret-1',
  'config.json': '{"api_key": "first-secret-2", "tone": "dry"}',
  'db.json': '0',
  'seats.txt': '5\n',
  ...Object.fromEntries([...'abc'].map((id) => [`prompts/${id}.md`, `Prompt\n${id}\n`])),
};

test('another folder, line ending, key, selection or concurrency, and what the agent wrote, are no change', async () => {
  const folder = folderWith(project(READER));
  const first = await run(folder);
  expect(Object.keys(first.manifest.sources.agent.data)).toEqual([
    'config.json',
    'prompts/a.md',
    'prompts/b.md',
    'prompts/c.md',
  ]);
  expect(Object.keys(first.manifest.sources.fixtures.data)).toEqual(['seats.txt']);
  const other = folderWith();
  cpSync(folder, other, { recursive: true });
  for (const file of ['agent.mjs', 'seats.txt', 'prompts/a.md']) {
    writeFiles(other, { [file]: `\ufeff${readFileSync(join(other, file), 'utf8').replaceAll('\n', '\r\n')}` });
  }
  writeFiles(other, { '.env': 'MY_API_KEY=other-secret-1', 'config.json': { api_key: 'other-secret-2', tone: 'dry' } });
  appendFileSync(join(other, 'tools.mjs'), '\n// A comment');
  const part = await run(other, '--scenario', 'a', '--concurrency', '8');
  expect(changes(first, part)).toEqual([]);
  expect(part.manifest.system.digest).toBe(first.manifest.system.digest);
  expect(await agentChangesSince(openRun(first.id, other))).toEqual([]);
});

test("a prompt read through a helper that the fixtures share is the agent's, and is named", async () => {
  const folder = folderWith(project(READER));
  const before = await run(folder);
  writeFiles(folder, { 'prompts/b.md': 'Refuse.' });
  expect(await agentChangesSince(before)).toEqual(['prompts/b.md']);
  expect(changes(before, await run(folder))).toEqual(['agent']);
  const system = { agent: './agent', options: { tone: 'warm' }, simulated_user: { provider: 'rules' } };
  writeFiles(folder, { ...project(READER, { system }), 'read.mjs': 'throw new Error("never run")' });
  expect(await agentChangesSince(before)).toEqual(['read.mjs', 'sparring.yaml']);
});

test('a killed run is resumed by the same agent, and not after a file that it read has changed', async () => {
  const folder = folderWith(project(READER));
  await sparring(folder, 'run', { DIE: 'c' });
  writeFiles(folder, { 'prompts/a.md': 'Refuse.' });
  const refused = await sparring(folder, 'run', '--resume');
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('agent (prompts/a.md)')]);
  writeFiles(folder, { 'prompts/a.md': READER['prompts/a.md'] });
  const resumed = await run(folder, '--resume');
  expect(resumed.manifest.status).toBe('complete');
  expect(Object.keys(resumed.manifest.sources.agent.data)).toHaveLength(4);
});

test('what 0.1.0 stored pairs with the unchanged project, and not with a changed one', async () => {
  const folder = folderWith(project({ 'checks.mjs': 'export const fine = () => true;' }, { checks: './checks.mjs' }));
  const { manifest } = await run(folder);
  // As 0.1.0 wrote them for this project.
  const stored = {
    system: { digest: 'df49fe6e2cfd8a3f' },
    instrument: { ...manifest.instrument, fixtures: '8afff2fa52583d98', checks: 'fbf3df5550c49c63' },
  };
  expect(formerIdentity(manifest)).toMatchObject(stored);
  expect(changes({ manifest: stored }, { manifest })).toEqual([]);
  writeFiles(folder, { 'tools.mjs': toolsWith(0) });
  expect(changes({ manifest: stored }, await run(folder))).toEqual(['fixtures']);
});
