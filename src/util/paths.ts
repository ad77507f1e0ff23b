import { relative, sep } from 'node:path';

/** As files and reports name a path: relative to `root`, with forward slashes. */
export function fromRoot(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, '/') || '.';
}
