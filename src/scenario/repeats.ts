import type { Problem } from '../util/errors.ts';
import { memo } from '../util/memo.ts';
import { grouped } from '../util/text.ts';

/** Up to this many are listed, each with its place. */
const MAX_REPEATS = 3;

/** A problem that many scenarios have is said once, at its first place, with their count and the next places. */
export function mergeRepeats(problems: readonly Problem[]): Problem[] {
  const alike = new Map<string, Problem[]>();
  const listOf = ({ field, message }: Problem): Problem[] => memo(alike, `${field}\n${message}`, () => []);
  for (const problem of problems) listOf(problem).push(problem);
  return problems.flatMap((problem) => {
    const same = listOf(problem);
    if (same.length <= MAX_REPEATS) return problem;
    if (same[0] !== problem) return [];
    const next = same.slice(1, MAX_REPEATS).map(({ file, line }) => (line ? `${file}:${line}` : file));
    return { ...problem, message: `${problem.message} (${grouped(same.length)} times; next at ${next.join(' and ')})` };
  });
}
