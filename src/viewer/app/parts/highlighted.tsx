import { createContext, type JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { findMatches, type Term } from '../../data/terms.ts';

/** The search that led to the page. */
export const Terms = createContext<readonly Term[]>([]);

export function Highlighted({ text }: { text: string }): JSX.Element {
  const matches = findMatches(text, useContext(Terms));
  const pieces = matches.flatMap(([from, to], index) => [
    text.slice(matches[index - 1]?.[1], from),
    <mark key={from}>{text.slice(from, to)}</mark>,
  ]);
  return <>{[...pieces, text.slice(matches.at(-1)?.[1])]}</>;
}

/** Whether the search matches any of the texts, which are not made when there is no search. */
export function useIsFound(texts: () => string[]): boolean {
  const terms = useContext(Terms);
  return terms.length > 0 && texts().some((text) => findMatches(text, terms).length > 0);
}
