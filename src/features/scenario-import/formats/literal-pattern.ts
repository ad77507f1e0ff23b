import { escapeRegExp } from '../../../util/text.ts';

/** A checker's `/regex/` that finds any of these texts, also inside a word. */
export function literalPattern(texts: readonly string[], ignoresCase: boolean): string {
  return `/${texts.map(escapeRegExp).join('|')}/${ignoresCase ? 'i' : ''}`;
}
