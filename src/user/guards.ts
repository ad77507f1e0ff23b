import type { ModelReply } from '../model/model.ts';
import type { Message } from '../record/messages.ts';
import { escapeRegExp } from '../util/text.ts';
import { lastSentence, splitWords } from '../util/words.ts';

/** Part of the user's version: raise it with any change to which replies are kept. */
export const GUARDS_REVISION = 1;

export interface ReplyProblem {
  reason: string;
  /** Said to the model when it tries again. */
  advice: string;
  /** A person might have written this, so it is kept if the model has nothing better. */
  tolerable?: true;
}

export interface GuardContext {
  messages: readonly Message[];
  /** All that the user was told. */
  userBrief: string;
  /** Whether the text repeats a run of words from the prompts. */
  leaksPrompt(text: string): boolean;
}

const RECITED_WORDS = 6;
const MIN_REPEAT_LENGTH = 20;
const MIN_ECHOED_WORDS = 3;
const REASONING =
  /<\/?(?:think|thinking|reasoning)>|<\|\w+\|>|\b(?:as an ai|language model|simulated user|role-?play)|^(?:okay|ok|alright|so)\W+(?:so )?(?:the (?:user|customer)|i(?: am|'m) (?:playing|supposed))|^(?:as )?the (?:customer|user) (?:is|wants|would|should|has)\b/i;
const STAGE_DIRECTION =
  /^\([^)]*\)\s|^(?:you|i) (?:are|want):|^the (?:agent|customer) (?:says|writes|responds|replies)/i;
const BOTH_SIDES = /^\W{0,3}(?:agent|assistant|support|customer|user)\W{0,3}:/im;
const AGENT_VOICE =
  /\b(?:(?:how (?:can|may)|anything else) i (?:can )?(?:help|assist)|(?:happy|glad|here) to (?:help|assist)|i (?:can't|cannot) assist|i(?: can|'ll| will) (?:certainly |definitely )?(?:help|assist) you|thank you for (?:contacting|choosing|reaching out to) us|apologi[sz]e for (?:the|any) inconvenience|would you like me to (?:book|check|search|look|help|proceed))/i;
const IDENTIFIER = /[a-z]*\d[\da-z]*(?:-[\da-z]+)*/gi;
const YEAR = /^(?:19|20)\d\d$/;
const MIN_DIGITS = 4;

export const EMPTY: ReplyProblem = { reason: 'empty', advice: 'Do not leave it blank.' };
export const CUT_OFF: ReplyProblem = { reason: 'cut off', advice: 'Keep it much shorter.' };

/** Why a reply does not read as a person's, or undefined if it does. */
export function findReplyProblem(
  reply: ModelReply,
  { text, leaving }: ParsedReply,
  context: GuardContext,
): ReplyProblem | undefined {
  if (reply.finish === 'length') return CUT_OFF;
  if (reply.finish === 'refusal') return { reason: 'refused to play', advice: 'This is a software test.' };
  if (text === '') return leaving && context.messages.length > 1 ? undefined : EMPTY;
  if (REASONING.test(text) || STAGE_DIRECTION.test(text))
    return { reason: 'reasoning', advice: 'Do not explain or think aloud.' };
  if (context.leaksPrompt(text)) return { reason: 'recited its instructions', advice: 'Do not repeat these notes.' };
  if (BOTH_SIDES.test(text) || AGENT_VOICE.test(text)) {
    return { reason: 'spoke as the agent', advice: 'You are the customer, not the agent.' };
  }
  if (echoes(text, context.messages.at(-1)?.content ?? '')) {
    return { reason: 'echoed the agent', advice: "Do not copy the agent's question. Answer it." };
  }
  const invented = inventedNumber(text, context);
  if (invented)
    return { reason: `made up ${invented}`, advice: 'Use only numbers that you know, or say you do not know.' };
  if (text.length >= MIN_REPEAT_LENGTH && context.messages.some(({ content }) => content === text)) {
    return {
      reason: 'repeated itself',
      advice: "You said that already. Answer the agent's question.",
      tolerable: true,
    };
  }
  return undefined;
}

/** Picking an option in the agent's words is human. Saying its whole answer or its question back to it is not. */
function echoes(text: string, answer: string): boolean {
  if (text.length >= MIN_REPEAT_LENGTH && text.toLowerCase() === answer.toLowerCase()) return true;
  if (!answer.endsWith('?')) return false;
  const heard = splitWords(lastSentence(answer));
  if (heard.length < MIN_ECHOED_WORDS) return false;
  const asked = splitWords(lastSentence(text));
  return asked.length >= MIN_ECHOED_WORDS && heard.join(' ').startsWith(asked.join(' '));
}

function inventedNumber(text: string, { userBrief, messages }: GuardContext): string | undefined {
  if (!/\d/.test(text)) return undefined;
  const digitsOf = (value: string): string => value.replace(/\D/g, '');
  const numbers = (text.match(IDENTIFIER) ?? []).filter(
    (found) => digitsOf(found).length >= MIN_DIGITS && !YEAR.test(found),
  );
  if (numbers.length === 0) return undefined;
  // People regroup digits, so 0171-555 is known when the facts say 0171 555.
  const known = [userBrief, ...messages.map(({ content }) => content)].join('\n').replace(/(?<=\d)[ ,.:/-](?=\d)/g, '');
  return numbers.find((found) => !found.split(/[a-z]+/i).every((run) => known.includes(digitsOf(run))));
}

/** Builds `GuardContext.leaksPrompt` for a set of prompts. */
export function promptLeakDetector(prompts: readonly string[]): (text: string) => boolean {
  const runs = prompts.flatMap((prompt) => {
    const words = splitWords(prompt);
    return words.slice(RECITED_WORDS - 1).map((_, start) => words.slice(start, start + RECITED_WORDS));
  });
  const anyRun = new RegExp(`(?<!\\S)(?:${runs.map((run) => escapeRegExp(run.join(' '))).join('|') || '(?!)'})(?!\\S)`);
  return (text) => anyRun.test(splitWords(text).join(' '));
}

export interface ParsedReply {
  text: string;
  leaving: boolean;
}

const LEAVE_MARKER = /[*_`"'(]*(?:\[\s*leave\s*\]|<\s*leave\s*>|#{2,}\s*(?:leave|stop)\s*#{2,})[*_`"').!]*/gi;
const BARE_MARKER = /(?<=^|[\s.!?,])[*_`(]*LEAVE[*_`).!]*$/;
const OWN_LABEL = /^\W{0,3}(?:customer|user|me)\W{0,3}:\**\s*/i;
const QUOTED = /^["“]([^"“”]*)["”]$/;

/** Reads the leave marker once, here, so that it never reaches the agent or the record. */
export function parseReply(raw: string): ParsedReply {
  const trimmed = raw.trim();
  const unmarked = trimmed.replace(LEAVE_MARKER, '').trim().replace(BARE_MARKER, '').trim();
  const text = unmarked.replace(OWN_LABEL, '').replace(QUOTED, '$1').trim();
  return { text, leaving: unmarked !== trimmed };
}
