import { useLayoutEffect, useState } from 'preact/hooks';
import { snapshot } from './source.ts';

export interface Route {
  path: string[];
  query: Partial<Record<string, string>>;
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => addEventListener('hashchange', () => setHash(location.hash)), []);
  const [path = '', query] = (hash || (snapshot?.start ?? '')).slice(2).split(/\?(.*)/);
  return { path: path.split('/').map(decoded), query: Object.fromEntries(new URLSearchParams(query)) };
}

export function go(link: string): void {
  location.hash = link;
}

/** For a change that the Back button should skip, such as each letter of a search. */
export function replace(link: string): void {
  history.replaceState(null, '', link);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
