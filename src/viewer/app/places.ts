// Remembers the reader's place in each entry of the browser's history. The browser cannot restore it, because a
// page is empty until its data has come.
import { useState } from 'preact/hooks';
import { isLoading } from './data.ts';

const CONVERSATION = /^#\/runs\/[^/]+\/conversations\/[^/?]/;
/** A view may ask for another once it is drawn, so one frame without a request does not mean that the page is whole. */
const QUIET_FRAMES = 3;

export interface Place {
  id: number;
  link: string;
  scroll: number;
  /** The link that was last followed or focused: its selector, and which of the matches it was. */
  focus?: [selector: string, index: number];
  /** What was unfolded. */
  unfolded: Map<string, unknown>;
  /** The page that led here. It stays the same from one conversation to the next. */
  origin?: Place;
}

/** All that survives a reload. */
interface Stored {
  id: number;
  origin?: string;
}

const places = new Map<number, Place>();
let current = enter();
let restoration = 0;

history.scrollRestoration = 'manual';
addEventListener('hashchange', () => {
  const previous = current;
  const id = (history.state as Stored | null)?.id;
  if (id === previous.id) {
    previous.link = location.hash;
    return;
  }
  cancelAnimationFrame(restoration);
  previous.scroll = scrollY;
  const isReturn = id !== undefined && places.has(id);
  current = enter(previous);
  if (isReturn) restore(current);
});
// Following a link to the page that is open clears the entry's state, and is no change of hash.
addEventListener('popstate', () => {
  if (!history.state && location.hash === current.link) history.replaceState(register(current), '');
});
// Safari does not focus a link that is clicked.
for (const type of ['focusin', 'click']) addEventListener(type, ({ target }) => rememberFocus(target), true);
for (const type of ['wheel', 'touchmove']) addEventListener(type, () => cancelAnimationFrame(restoration));

function newPlace(link: string, id = Math.random()): Place {
  return { id, link, scroll: 0, unfolded: new Map() };
}

function enter(previous?: Place): Place {
  const stored: Stored | null = history.state;
  const known = stored && places.get(stored.id);
  if (known) return Object.assign(known, { link: location.hash });
  const place = newPlace(location.hash, stored?.id);
  if (stored) place.origin = stored.origin === undefined ? undefined : newPlace(stored.origin);
  else if (previous) {
    const isNext = CONVERSATION.test(previous.link) && CONVERSATION.test(place.link);
    place.origin = isNext ? previous.origin : previous;
  }
  history.replaceState(register(place), '');
  return place;
}

function register(place: Place): Stored {
  places.set(place.id, place);
  return { id: place.id, origin: place.origin?.link };
}

function rememberFocus(target: EventTarget | null): void {
  const link = target instanceof Element && target.closest('main a[href]');
  if (!link) return;
  const selector = `main a[href="${CSS.escape(link.getAttribute('href') ?? '')}"]`;
  current.focus = [selector, [...document.querySelectorAll(selector)].indexOf(link)];
}

function restore({ scroll, focus }: Pick<Place, 'scroll' | 'focus'>, quiet = 0): void {
  restoration = requestAnimationFrame(() => {
    scrollTo(0, scroll);
    if (quiet < QUIET_FRAMES) return restore({ scroll, focus }, isLoading() ? 0 : quiet + 1);
    const link = focus && document.querySelectorAll<HTMLElement>(focus[0])[focus[1]];
    link?.focus({ preventScroll: true });
    // After J and K, the row to return to may not be the one that was left.
    const { top = 0, bottom = 0 } = link?.getBoundingClientRect() ?? {};
    if (link?.matches('[data-row]') && (top < 0 || bottom > innerHeight)) link?.scrollIntoView({ block: 'center' });
  });
}

export function findOrigin(): Place | undefined {
  return current.origin;
}

/** Opens a page as it was left, as a new entry of the history. */
export function returnTo(place: Place): void {
  // An exported file starts on an address with no fragment.
  history.pushState(register(place), '', place.link || location.pathname + location.search);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

/** A list with the focus on a scenario's row. If the reader came from that page of it, it is as they left it. */
export function placeInList(link: string, scenario: string): Place {
  const row = `[data-row="${CSS.escape(scenario)}"]`;
  const { origin } = current;
  return { ...(origin?.link === link ? origin : newPlace(link)), id: Math.random(), focus: [row, 0] };
}

/** State that is there again when the reader comes back to the page. `key` tells it from the page's other states. */
export function useRemembered<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [own, setOwn] = useState(() => current.unfolded.get(key) as Value | undefined);
  function set(value: Value): void {
    current.unfolded.set(key, value);
    setOwn(value);
  }
  return [own ?? initial, set];
}
