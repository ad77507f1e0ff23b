import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isShortcutPress } from '../navigation.ts';

/** Longer than a double click, and than the delay before a held key repeats. No one reads a conversation in it. */
const PAUSE_MS = 700;
/** A letter that is none of the queue's keys. */
const TYPED_LETTER = /^(?![ynumjk])\p{L}$/iu;

export interface ReadingPause {
  isOn(): boolean;
  /** Words are being typed outside the note field, so none of their letters is meant as a key. */
  isTyping(): boolean;
  start(): void;
}

/**
 * The moment after the conversation on the screen has changed, in which a press was meant for the one before. Every
 * press starts it anew, so neither tapping on nor typing a note outside its field answers the next conversations.
 */
export function useReadingPause(onTyping: () => void): ReadingPause {
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const isTyping = useRef(false);
  const [, setOn] = useState(false);
  const isOn = (): boolean => timer.current !== undefined;
  function start(): void {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      timer.current = undefined;
      isTyping.current = false;
      setOn(false);
    }, PAUSE_MS);
    setOn(true);
  }
  function onPress(event: Event): void {
    if (event instanceof KeyboardEvent && isShortcutPress(event) && TYPED_LETTER.test(event.key)) {
      isTyping.current = true;
      onTyping();
    }
    if (isOn() || isTyping.current) start();
  }
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of ['keydown', 'click'])
      addEventListener(type, onPress, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, []);
  return { isOn, isTyping: () => isTyping.current, start };
}
