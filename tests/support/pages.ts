import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { escapeRegExp } from '../../src/util/text.ts';
import { sparring } from './cli.ts';
import { writeFiles } from './folders.ts';

/** A page's fenced blocks, in order. One whose first line is a comment with a file's name is that file. */
export function blocksOf(page) {
  return [...page.matchAll(/```(\w+)\n(.*?)```/gs)].map(([, language, text]) => {
    const [, file, content] = /^(?:#|\/\/) (\S+\.\w+)\n(.*)/s.exec(text) ?? [];
    return { language, text, file, content };
  });
}

/** Does what a page says: writes its files, runs its `console` commands, and checks the lines that it shows. */
export async function follow(blocks, root) {
  let commands = 0;
  for (const { language, text, file, content } of blocks) {
    if (file) writeFiles(root, { [file]: content });
    for (const step of language === 'console' ? text.split(/^\$ /m).slice(1) : []) {
      await check(step, root);
      commands++;
    }
  }
  return commands;
}

async function check(step, root) {
  const [line, ...shown] = step.trimEnd().split('\n');
  const [command, code = 0] = line.split('  # exits ');
  const [program, ...args] = command.split(' ');
  if (program === 'node') return void execFileSync(process.execPath, args, { cwd: root });
  const reply = await sparring(root, ...args);
  expect(reply.code, `${command}\n${reply.stderr}`).toBe(Number(code));
  for (const text of shown) {
    expect(reply.stdout, command).toMatch(new RegExp(`^${escapeRegExp(text).replaceAll('…', '.*')}$`, 'm'));
  }
}
