import { isPolite, isQuestion } from '../../check/text/manner.ts';
import { mentions } from '../../check/text/mention.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { median } from '../../stats/descriptive.ts';
import { splitWords } from '../../util/words.ts';
import type { Fact } from './facts.ts';

/** One of the person's messages. */
export interface Said {
  turn: number;
  text: string;
  words: number;
  /** What the agent had said last. */
  after: string;
  /** The same, but also when other messages of the person came between. */
  asked: string;
}

const OFFERS_MORE =
  /\b(?:(?:anything|something|what) else|(?:any )?(?:other|more|further) (?:questions?|help|assistance)|(?:can|may) i (?:help|assist|do))\b|他に|ほかに/i;
const FAREWELL =
  /\b(?:(?:good)?bye|thanks?|thx|cheers|that(?:'?s| is| will be) (?:all|it|everything))\b|ありがと|さようなら/i;
const MAX_CHARACTERS = 10_000;

/** Blank messages, such as an image alone, are left out. A pasted document is cut short. */
export function saidIn({ events }: ConversationRecord): Said[] {
  const said: Said[] = [];
  let after = '';
  let asked = '';
  for (const event of events) {
    if (event.type === 'agent') after = event.text;
    if (after.trim()) asked = after;
    if (event.type !== 'user' || event.turn === said.at(-1)?.turn) continue;
    const text = event.text.slice(0, MAX_CHARACTERS).toWellFormed().trim();
    if (text) said.push({ turn: event.turn, text, words: splitWords(text).length, after, asked });
    after = '';
  }
  return said;
}

/** Whether the agent needs a reply to go on. "Anything else?" needs none. */
export function awaitsReply(answer: string): boolean {
  const end = answer.slice(-200);
  return isQuestion(end) && !OFFERS_MORE.test(end);
}

export function isFarewell(text: string): boolean {
  return FAREWELL.test(text);
}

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
