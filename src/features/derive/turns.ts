import { isQuestion } from '../../check/text/manner.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { sliceText } from '../../redact/cut.ts';
import { splitSentences, splitWords } from '../../util/words.ts';

/** One of the person's messages. */
export interface Said {
  turn: number;
  text: string;
  words: number;
  /** What the agent had said last, in one message or several. */
  after: string;
  /** The same, but also when other messages of the person came between. */
  asked: string;
}

export const OFFERS_MORE =
  /\b(?:(?:anything|something|what) else|(?:any )?(?:other|more|further) (?:questions?|help|assistance)|(?:can|may) i (?:help|assist|do))\b|他に|ほかに/i;
const FAREWELL =
  /\b(?:(?:good)?bye|thanks?|thx|cheers|that(?:'?s| is| will be) (?:all|it|everything))\b|ありがと|さようなら/i;
export const MAX_CHARACTERS = 10_000;

/** Blank messages, such as an image alone, are left out. A pasted document is cut short. */
export function saidIn({ events }: ConversationRecord): Said[] {
  const said: Said[] = [];
  let after = '';
  let asked = '';
  for (const event of events) {
    if (event.type === 'agent') after = after ? `${after}\n${event.text}` : event.text;
    if (after.trim()) asked = after;
    if (event.type !== 'user' || event.turn === said.at(-1)?.turn) continue;
    const text = sliceText(event.text, 0, MAX_CHARACTERS).toWellFormed().trim();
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

const REQUEST = /\?|\b(?:please|need|provide|enter|give|tell|share|confirm|require\w*|type|send)\b/i;

export function isRequest(sentence: string): boolean {
  return REQUEST.test(sentence);
}

/** The sentences of the agent's message that may ask for something: its last, and any other question or request. */
export function requestsIn(message: string): string[] {
  // A line break ends no question: "Your password", then a hint on the next line, is one request.
  const sentences = splitSentences(message.slice(-2000).trim().replaceAll('\n', ' '));
  return sentences.filter((sentence, index) => index === sentences.length - 1 || isRequest(sentence));
}

export function isFarewell(text: string): boolean {
  return FAREWELL.test(text);
}
