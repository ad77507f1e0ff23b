import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { programFor } from '../../src/cli/program.ts';
import * as library from '../../src/index.ts';
import { projectSchema } from '../../src/project/schema.ts';
import { projectWith } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { blocksOf, follow } from '../support/pages.ts';

const read = (file) => readFileSync(file, 'utf8');
const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? [`docs/${name}`] : []))];
const reference = read('docs/reference.md');

function leaves(command, path = []) {
  if (command.commands.length === 0) return [{ name: path.join(' '), command }];
  return command.commands.flatMap((child) => leaves(child, [...path, child.name()]));
}
const commands = leaves(await programFor([]));

test('the tutorial does what it says, and so does the library example', async () => {
  const blocks = blocksOf(read('docs/tutorial.md'));
  expect(await follow(blocks, projectWith({}))).toBe(5);

  const root = projectWith({});
  await follow([...blocks.slice(0, 4), ...blocksOf(reference)], root);
  expect(execFileSync(process.execPath, ['check.mjs'], { cwd: root, encoding: 'utf8' })).toBe('0 worse\n');
});

test("the README's project runs", async () => {
  expect(await follow(blocksOf(read('README.md')), projectWith({}))).toBeGreaterThan(0);
});

test('every command that the docs show exists, with its options', () => {
  const lines = PAGES.flatMap((page) => [...read(page).matchAll(/(?:^|\$ |npx |`)sparring ([a-z][^`#|\n]*)/gm)]);
  expect(lines.length).toBeGreaterThan(50);
  for (const [, line] of lines) {
    const found = commands.find(({ name }) => `${line} `.startsWith(`${name} `));
    const flags = line.match(/(?<= )--[\w-]+/g) ?? [];
    expect(
      found?.command.options.map(({ long }) => long),
      line,
    ).toEqual(expect.arrayContaining(flags));
  }
});

test('the reference names every command, option of run, project key and export', () => {
  const runOptions = commands.find(({ name }) => name === 'run').command.options.map(({ long }) => long);
  const keys = Object.keys(projectSchema.entries).filter((key) => key !== '$schema');
  const names = [...commands.map(({ name }) => name), ...runOptions, ...keys, ...Object.keys(library)];
  expect(names.filter((name) => !reference.includes(`\`${name}`))).toEqual([]);
});

test.each(commands)('the help of $name has an example', ({ name, command }) => {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help).toContain(`Examples:\n  sparring ${name}`);
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the published JSON Schemas describe the files', () => {
  const folder = folderWith();
  execFileSync(process.execPath, ['scripts/schemas.mjs', folder]);
  const schema = (name) => JSON.parse(read(join(folder, `${name}.json`)));
  expect(schema('project').required).toEqual(['scenarios', 'system']);
  expect(schema('release').properties).toHaveProperty('rules');
  expect(JSON.stringify(schema('scenario'))).toContain('"opening_utterance"');
});
