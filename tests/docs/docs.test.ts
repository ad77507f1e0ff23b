import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { globSync } from 'tinyglobby';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { leavesOf } from '../../scripts/reference/commands.mjs';
import { programFor } from '../../src/cli/program.ts';
import { releaseSchema } from '../../src/features/gate/release.ts';
import * as library from '../../src/index.ts';
import { projectSchema } from '../../src/project/schema.ts';
import { folderWith } from '../support/folders.ts';
import { blocksIn } from '../support/pages.ts';

const read = (file) => readFileSync(file, 'utf8');
const MANUAL = globSync('docs/**/*.md').sort();
const PAGES = ['README.md', ...MANUAL, ...globSync('examples/*/README.md')];
const commands = leavesOf(await programFor([]));

const linksOf = (page) =>
  [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));

function isBroken({ file, anchor }) {
  if (!existsSync(file)) return true;
  const titles = anchor ? [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) => title.toLowerCase()) : [];
  return Boolean(anchor) && !titles.some((title) => title.replace(/[^\w -]/g, '').replaceAll(' ', '-') === anchor);
}

test('the generated pages are up to date: run `npm run docs`', () => {
  const folder = folderWith();
  execFileSync(process.execPath, ['scripts/docs.mjs', folder]);
  expect(readdirSync(folder)).toContain('commands.md');
  for (const name of readdirSync(folder)) expect(read(`docs/reference/${name}`), name).toBe(read(join(folder, name)));
});

test('every command that the docs show exists, with its options', () => {
  const lines = PAGES.flatMap((page) => [...read(page).matchAll(/(?:^|\$ |npx |`)sparring ([a-z][^`#|\n]*)/gm)]);
  expect(lines.length).toBeGreaterThan(50);
  for (const [, line] of lines) {
    const found = commands.find(({ name }) => `${line} `.startsWith(`${name} `));
    const flags = line.replace(/"[^"]*"/g, '').match(/(?<= )--[\w-]+/g) ?? [];
    expect(
      found?.command.options.map(({ long }) => long),
      line,
    ).toEqual(expect.arrayContaining(flags));
  }
});

test("the guide's settings that no test runs are valid", () => {
  const fragments = [...blocksIn('docs/guide/agents.md'), ...blocksIn('docs/guide/tools.md', 'Use a real backend')];
  for (const { text } of fragments.filter(({ language }) => language === 'yaml')) {
    const { system, ...settings } = parse(text);
    const whole = { scenarios: 'all.yaml', ...settings, system: { ...system, simulated_user: { provider: 'rules' } } };
    expect(v.safeParse(projectSchema, whole).issues, text).toBeUndefined();
  }
  const [{ text }] = blocksIn('docs/guide/release.md', 'More rules');
  expect(v.safeParse(releaseSchema, parse(text)).issues).toBeUndefined();
});

test("the library's page names every export", () => {
  const page = read('docs/reference/library.md');
  expect(Object.keys(library).filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test.each([...PAGES, 'CHANGELOG.md'])('the links of %s lead somewhere', (page) => {
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

test('the README links to every page', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(MANUAL.filter((page) => !linked.includes(page))).toEqual([]);
});

test('the pages that messages and comments name exist', () => {
  const named = globSync(['{src,scripts,bench}/**/*.{ts,tsx,mjs}', '!**/node_modules']).flatMap((source) =>
    [...read(source).matchAll(/\b(docs\/[\w/-]+\.md)(?:#([\w-]+))?/g)].map(([, file, anchor]) => ({
      source,
      file,
      anchor,
    })),
  );
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(isBroken)).toEqual([]);
});

test('the package holds all that its pages link to, and nothing that running an example leaves behind', () => {
  const { files } = JSON.parse(read('package.json'));
  const leftovers = ['.sparring/runs/a/run.json', '.venv/bin/python', 'node_modules/a/index.js', '.env.local'];
  const cwd = folderWith({
    'package.json': { name: 'sparring', version: '0.0.0', files },
    ...Object.fromEntries([...leftovers, 'sparring.yaml', '.env'].map((path) => [`examples/desk/${path}`, ''])),
  });
  const [packed] = JSON.parse(execFileSync('npm', ['pack', '--dry-run', '--json'], { cwd, encoding: 'utf8' }));
  expect(packed.files.map(({ path }) => path).sort()).toEqual([
    'examples/desk/.env',
    'examples/desk/sparring.yaml',
    'package.json',
  ]);

  const tops = new Set(PAGES.flatMap(linksOf).map(({ file }) => relative('.', file).split('/')[0]));
  expect([...tops].filter((top) => ![...files, 'README.md', 'LICENSE'].includes(top))).toEqual([]);
});

test('the published JSON Schemas describe the files', () => {
  const folder = folderWith();
  execFileSync(process.execPath, ['scripts/schemas.mjs', folder]);
  const schema = (name) => JSON.parse(read(join(folder, `${name}.json`)));
  expect(schema('project').required).toEqual(['scenarios', 'system']);
  expect(schema('project').properties.rubrics.items.properties.question.description).toContain('judge');
  expect(schema('release').properties).toHaveProperty('rules');
  expect(JSON.stringify(schema('scenario'))).toContain('"opening_utterance"');
});
