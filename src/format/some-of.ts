import { grouped } from '../util/text.ts';

/** Such as "a, b, c and 2 more". */
export function someOf(names: readonly string[], max = 6): string {
  const rest = names.length > max ? ` and ${grouped(names.length - max)} more` : '';
  return names.slice(0, max).join(', ') + rest;
}
