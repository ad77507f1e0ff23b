import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Longer than a double click, and than the delay before a held key repeats. No one reads a conversation in it. */
const PAUSE_MS = 700;

export interface ReadingPause {
  isOn(): boolean;
  start(): void;
}

/**
 * The moment after the page has changed by itself, in which a press was meant for what it showed before. Every press
 * starts it anew, so neither tapping on nor typing a note outside its field answers the next conversations.
 */
export function useReadingPause(): ReadingPause {
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const [, setOn] = useState(false);
  const isOn = (): boolean => timer.current !== undefined;
  function start(): void {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      timer.current = undefined;
      setOn(false);
    }, PAUSE_MS);
    setOn(true);
  }
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of ['keydown', 'click']) {
      addEventListener(type, () => isOn() && start(), { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return { isOn, start };
}
