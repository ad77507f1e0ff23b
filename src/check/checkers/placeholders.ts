import { valuesAt } from '../fields.ts';
import type { Scalar } from '../scalar.ts';
import { isRegex } from '../text/pattern.ts';

const PLACEHOLDER = /\{([^{}]+)\}/g;

/** The paths of the placeholders that begin with one of `sources`. In a /regex/, braces are not placeholders. */
export function placeholderPaths(text: string, sources: readonly string[]): string[] {
  const paths = isRegex(text) ? [] : [...text.matchAll(PLACEHOLDER)].map(([, path = '']) => path);
  return paths.filter((path) => sources.includes(path.replace(/\..*/s, '')));
}

/** What a text stands for. A placeholder that holds a list gives one value for each item, and an empty one none. */
export function filled(text: string, sources: readonly string[], holder: object): Scalar[] {
  const [path] = placeholderPaths(text, sources);
  if (path === undefined) return [text];
  const written = `{${path}}`;
  const values = valuesAt(holder, path).filter((value) => value !== '');
  if (text === written) return values;
  const start = text.indexOf(written);
  const tails = filled(text.slice(start + written.length), sources, holder);
  return values.flatMap((value) => tails.map((tail) => `${text.slice(0, start)}${value}${tail}`));
}
