import { isPolite } from '../../check/text/manner.ts';
import { mentions } from '../../check/text/mention.ts';
import { median } from '../../stats/descriptive.ts';
import type { Fact } from './facts.ts';
import { isFarewell, type Said } from './turns.ts';

const EXAMPLES = 3;
const MAX_EXAMPLE_LENGTH = 300;

/** How the person writes, from what can be counted. */
export function describeManner(said: readonly Said[]): string {
  const words = Math.max(1, Math.round(median(said.map((message) => message.words)) ?? 1));
  const mostly = (test: (text: string) => boolean): boolean =>
    said.filter(({ text }) => test(text)).length > said.length / 2;
  const traits = [
    `Writes about ${words} ${words === 1 ? 'word' : 'words'} a message`,
    mostly((text) => /^\p{Ll}/u.test(text)) && 'in lower case',
    mostly((text) => /[\p{L}\p{N}]$/u.test(text)) && 'with no full stop',
    mostly(isPolite) && 'politely',
  ];
  return `${traits.filter(Boolean).join(', ')}.`;
}

/**
 * A short, a middling and a long message, in the order in which they were written. A model copies its examples, so
 * farewells are left out, and messages that give a fact away are used only when there are no others.
 */
export function styleExamples(unscripted: readonly Said[], facts: readonly Fact[]): string[] {
  const distinct = [...new Map(unscripted.map((message) => [message.text.toLowerCase(), message])).values()];
  const usable = distinct.filter(({ text }) => text.length <= MAX_EXAMPLE_LENGTH && !isFarewell(text));
  const discreet = usable.filter(({ text }) => !facts.some(([, value]) => mentions(text, value)));
  const pool = discreet.length > 1 ? discreet : usable;
  const byLength = pool.toSorted((a, b) => a.words - b.words);
  const picked = Array.from({ length: EXAMPLES }, (_, n) => byLength[Math.floor(((n + 0.5) * pool.length) / EXAMPLES)]);
  return pool.filter((message) => picked.includes(message)).map(({ text }) => text);
}
