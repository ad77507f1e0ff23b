import { basename, dirname } from 'node:path';
import { digestText } from '../../util/digest.ts';
import type { Task } from './task.ts';

const MAX_SLUG_LENGTH = 60;
const WORDS_FOR_A_NAME = 6;

/** What the ids of a file's scenarios start with. tau-bench names the files of every domain alike. */
export function defaultPrefix(path: string, tasks: readonly Task[]): string {
  const stem = basename(path).replace(/(?:\.evalset|\.test)?\.\w+$/, '');
  const own = stem.startsWith('tasks')
    ? `${basename(dirname(path))}-${stem}`
    : stem.replace('promptfooconfig', 'promptfoo');
  return slug(tasks.find(({ set }) => set)?.set ?? own) || 'imported';
}

/** An id comes from a task's name, not its place, so that it survives reordering. Tasks that share a name get a digest. */
export function assignIds(tasks: readonly Task[], prefix: string): string[] {
  const names = tasks.map(({ name, scenario }) =>
    slug(name ?? scenario?.intent?.split(/\s+/, WORDS_FOR_A_NAME).join(' ') ?? ''),
  );
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return tasks.map(({ name: given, scenario, gaps, comments }, index) => {
    const name = names[index] ?? '';
    if (!scenario && !given) return `entry ${index + 1}`;
    const isOwn = name !== '' && counts.get(name) === 1;
    const mark = isOwn ? '' : digestText(JSON.stringify([given, scenario, gaps, comments])).slice(0, 6);
    return [prefix, name, mark].filter(Boolean).join('-');
  });
}

function slug(text: string): string {
  const words =
    text
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  return [...words.join('-')].slice(0, MAX_SLUG_LENGTH).join('').replace(/-$/, '');
}
