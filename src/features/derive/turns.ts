import { type Call, valuesOf } from '../../check/calls.ts';
import { numberOf } from '../../check/scalar.ts';
import { isPolite, isQuestion } from '../../check/text/manner.ts';
import { mentions } from '../../check/text/mention.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { sliceText } from '../../redact/cut.ts';
import { spoken } from '../../scenario/describe.ts';
import type { CheckerSpec, Scenario } from '../../scenario/scenario.ts';
import { median } from '../../stats/descriptive.ts';
import { splitSentences, splitWords } from '../../util/words.ts';
import type { Fact } from './facts.ts';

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

/** The turns at which the person set a limit, and those at which they went off the subject. */
export interface LineTurns {
  constraints: readonly number[];
  interruptions: readonly number[];
}

/** With more of each, little would be left for the simulated user to say. */
const MAX_OF_EACH = 2;
const CAP =
  /\b(?:under|below|less than|at most|max(?:imum)?(?: of)?|budget (?:is|of)|(?:no|not|nothing|n't \w+) (?:more than|over|above))\s+[$€£]?(\d[\d,]*(?:\.\d+)?)/i;
const LIMIT =
  /\b(?:(?:need|want)s? at least|no later than|no earlier than|must(?: not)? be|must have an?|(?:has|have|needs?) to be|make sure|(?:do not|don'?t) want|only (?:want|if)|allergic|as long as)\b|\bonly[.!]?$|\bno (?!thanks?\b|i\b)[a-z ]{3,30} please|以内|以下|までに|だけ/i;
const ASIDE =
  /\b(?:by the way|btw|(?:quick|side|unrelated|another) question|before (?:that|we|you|i forget))\b|ところで|ちなみに/i;
const PRICE_FIELD = /\b(?:price|fare|cost|total|amount)\b/;

/** A guess from the wording. An interruption is an announced aside, or a question put in place of an answer. */
export function guessLineTurns(said: readonly Said[], facts: readonly Fact[]): LineTurns {
  const turnsOf = (test: (message: Said) => boolean): number[] => said.filter(test).map(({ turn }) => turn);
  const isOnlyQuestion = (text: string): boolean => !/[.!?。？]\s*\S/.test(text.replace(/[.!?。？]+$/, ''));
  const givesFact = (text: string): boolean => facts.some(([, value]) => mentions(text, value));
  return {
    constraints: turnsOf(({ text }) => CAP.test(text) || LIMIT.test(text)),
    interruptions: turnsOf(
      ({ text, after }) =>
        isQuestion(text) && (ASIDE.test(text) || (awaitsReply(after) && isOnlyQuestion(text) && !givesFact(text))),
    ),
  };
}

/** The words are always the person's own, whoever chose the turns. Turn 1 is the opening. */
export function scriptedLines(
  said: readonly Said[],
  turns: LineTurns,
  wanted: readonly Call[],
): Pick<Scenario, 'constraints' | 'interruptions'> {
  const at = (chosen: readonly number[], taken: readonly Said[] = []): Said[] =>
    said.filter((line) => line.turn > 1 && chosen.includes(line.turn) && !taken.includes(line)).slice(0, MAX_OF_EACH);
  const limits = at(turns.constraints);
  return {
    constraints: limits.map(({ turn, text }) => {
      const checker = priceCap(text, wanted);
      return { id: `turn_${turn}`, state_at_turn: turn, utterance: text, ...(checker && { checker }) };
    }),
    interruptions: at(turns.interruptions, limits).map(({ turn, text }) => ({
      at_turn: turn,
      utterance: text,
      resumes_goal: true,
    })),
  };
}

/** Gives a checker only if the conversation confirms the cap: something was bought at that price or less. */
function priceCap(text: string, wanted: readonly Call[]): CheckerSpec | undefined {
  const cap = Number(CAP.exec(text)?.[1]?.replaceAll(',', ''));
  for (const call of wanted.filter(({ writes }) => writes)) {
    for (const [argument, value] of Object.entries(valuesOf(call))) {
      const isPrice = /^\w+$/.test(argument) && PRICE_FIELD.test(spoken(argument));
      if (isPrice && (numberOf(value) ?? Number.NaN) <= cap) {
        return { name: 'argument_bound', tool: call.name, argument, at_most: cap };
      }
    }
  }
  return undefined;
}
