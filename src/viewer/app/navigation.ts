import { useLayoutEffect, useState } from 'preact/hooks';
import type { Filters } from '../data/search.ts';
import { snapshot } from './data.ts';

export interface Route {
  path: string[];
  query: Partial<Record<string, string>>;
}

export function filtersIn({ q, standing, ending, tag, cause, consistency }: Route['query']): Filters {
  return { q, standing, ending, tag, cause, consistency };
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
  history.replaceState(history.state, '', link);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** Whether the key was pressed by itself, and outside any field. */
export function isShortcutPress({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return !(ctrlKey || metaKey || altKey || (target instanceof Element && target.matches('input, select, textarea')));
}

/** Binds single keys, named in lower case. They do nothing while a field is being typed in. */
export function useKeys(actions: Record<string, (event: KeyboardEvent) => unknown>): void {
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const action = actions[event.key.toLowerCase()];
      if (!action || !isShortcutPress(event)) return;
      event.preventDefault();
      action(event);
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
}

/** J and K move the focus through the links that are marked `data-row`. */
export function useRowKeys(): void {
  function move(step: number): void {
    const rows = [...document.querySelectorAll<HTMLElement>('[data-row]')];
    rows[Math.max(0, rows.indexOf(document.activeElement as HTMLElement) + step)]?.focus();
  }
  useKeys({ j: () => move(1), k: () => move(-1) });
}
