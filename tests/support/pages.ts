import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { isObject } from '../../src/util/json.ts';
import { escapeRegExp } from '../../src/util/text.ts';
import { sparring } from './cli.ts';
import { writeFiles } from './folders.ts';

/**
 * A page's fenced blocks, in order. One whose first line is a comment with a file's name is that `file`. With
 * "in" before the name, it holds settings to add to that file, which is then `addsTo`.
 */
export function blocksOf(page) {
  return [...page.matchAll(/```(\w+)\n(.*?)```/gs)].map(([, language, text]) => {
    const [, isPart, name, content] = /^(?:#|\/\/) (in )?(\S+\.\w+)\n(.*)/s.exec(text) ?? [];
    return { language, text, content, [isPart ? 'addsTo' : 'file']: name };
  });
}

/** The blocks of a page, or of its section under `heading`. */
export function blocksIn(file, heading) {
  const page = readFileSync(file, 'utf8');
  return blocksOf(heading ? page.split(/^#{2,} /m).find((section) => section.startsWith(`${heading}\n`)) : page);
}

/** Does what a page says: writes its files, runs its `console` commands, and checks the lines that it shows. */
export async function follow(blocks, root) {
  let commands = 0;
  let folder = root;
  for (const { language, text, file, addsTo, content } of blocks) {
    if (file) writeFiles(folder, { [file]: content });
    if (addsTo) writeFiles(folder, { [addsTo]: withAdded(join(folder, addsTo), content) });
    for (const step of language === 'console' ? text.split(/^\$ /m).slice(1) : []) {
      if (step.startsWith('cd ')) folder = join(folder, step.slice(3).trim());
      else await check(step, folder);
      commands++;
    }
  }
  return commands;
}

function withAdded(file, content) {
  const [settings, added] = [parse(readFileSync(file, 'utf8')), parse(content)];
  expect(isObject(added), content).toBe(true);
  return { ...settings, ...added };
}

async function check(step, folder) {
  const [line, ...shown] = step.trimEnd().split('\n');
  const [command, code = 0] = line.split('  # exits ');
  const [program, ...args] = command.replace(/^npx /, '').split(' ');
  if (program === 'node') return void execFileSync(process.execPath, args, { cwd: folder });
  if (program === 'cp') return copyFolder(join(folder, args[1]), join(folder, args[2]));
  const reply = await sparring(folder, ...args);
  expect(reply.code, `${command}\n${reply.stdout}${reply.stderr}`).toBe(Number(code));
  for (const text of shown) {
    expect(reply.stdout, command).toMatch(new RegExp(`^${escapeRegExp(text).replaceAll('…', '.*')}$`, 'm'));
  }
}

/** A checkout may hold stored runs, which the package does not. */
function copyFolder(from, to) {
  cpSync(realpathSync(from), to, { recursive: true, filter: (path) => basename(path) !== '.sparring' });
}
