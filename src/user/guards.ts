import { isQuestion } from '../check/text/manner.ts';
import type { Passage, Value } from '../check/text/passage.ts';
import { spoken } from '../scenario/describe.ts';
import { memo } from '../util/memo.ts';
import { lastSentence, MONTHS, splitWords } from '../util/words.ts';
import { type Brief, isStatedIn } from './brief.ts';
import type { Draft } from './draft.ts';
import { type Decision, isWithheld } from './policy.ts';
import type { Prompts } from './prompts.ts';
import type { Reading } from './reading.ts';
import { listSaid, type UserView } from './user.ts';

export interface Problem {
  reason: string;
  /** Said to the model when it tries again. */
  advice: string;
  /** A person might have written this, so it is kept if the model has nothing better, or if there is no template either. */
  tolerated?: 'before_template' | 'without_template';
}

export interface GuardContext {
  brief: Brief;
  view: UserView;
  reading: Reading;
  /** Whether the text repeats a run of words from the prompts. */
  leaksPrompt(text: string): boolean;
}

const MAX_LENGTH = 1200;
const RECITED_PROMPT_WORDS = 6;
const RECITED_BRIEF_WORDS = 8;
const MIN_REPEAT_LENGTH = 20;
const MIN_ECHOED_WORDS = 3;
/** A second line, a speaker's label, a stage direction, JSON, or a chat template's token. */
const NOT_ONE_MESSAGE = /\n|\b(?:agent|assistant|bot|customer|user)\W{0,3}:|^\([^)]*\)(?:[\s:]|$)|^[{[`]|<\|\w+\|>/i;
/** The prompts' words for the exercise itself. They are fine where the brief or the agent uses them. */
const ROLES = /\b(?:the (?:customer|user)|as an ai|language model|simulated user|role-?play|as instructed)/gi;
/** Offers of help, which no brief asks of a customer. */
const OFFERS_HELP =
  /\b(?:i|me)(?: \w+){0,2} (?:help|assist) you\b|\bhow (?:can|may) i (?:help|assist)\b|\b(?:happy|glad|here) to (?:help|assist)\b/i;

/** Finding a message's values is slow, and most have no sign of one. */
const MAY_HAVE_FIGURE = new RegExp(
  `[\\d@]|\\P{ASCII}|day|tomorrow|tonight|noon|midnight|clock|half|quarter|[ap]\\.?m\\b|\\b(?:${MONTHS.map((month) => month.slice(0, 3)).join('|')})`,
  'u',
);

const NO_NOTES = 'Do not explain, think aloud or repeat these notes.';
const OWN_ROLE = 'You are the customer, not the agent.';

/** Why a draft is not one message of this customer, whatever the decision. */
export function findFormProblem({ text, finish }: Draft, context: GuardContext): Problem | undefined {
  const { brief, view, reading } = context;
  if (finish === 'length' || text.length > MAX_LENGTH) return { reason: 'cut off', advice: 'Keep it much shorter.' };
  if (finish === 'refusal') return { reason: 'refused to play', advice: 'This is a software test.' };
  if (text === '') return { reason: 'empty', advice: 'Do not leave it blank.' };
  if (NOT_ONE_MESSAGE.test(text) || beginsWithPersona(text, brief))
    return { reason: 'wrote more than its message', advice: NO_NOTES };
  const isOwnSubject = (phrase: string): boolean =>
    `${brief.intent.text} ${Object.values(brief.facts)} ${reading.answer.text}`
      .toLowerCase()
      .includes(phrase.toLowerCase());
  if (!(text.match(ROLES) ?? []).every(isOwnSubject)) return { reason: 'spoke of its role', advice: NO_NOTES };
  if (context.leaksPrompt(text)) return { reason: 'recited its instructions', advice: NO_NOTES };
  if (OFFERS_HELP.test(text) || givesAway(text, brief)) return { reason: 'spoke as the agent', advice: OWN_ROLE };
  if (view.turn > 1 && echoes(text, reading.answer.text)) {
    return { reason: 'echoed the agent', advice: "Do not copy the agent's question. Answer it." };
  }
  return undefined;
}

/** Why a message says what the brief does not let the user say at this turn. */
export function findBriefProblem(message: Passage, decision: Decision, context: GuardContext): Problem | undefined {
  const { brief, view } = context;
  const { kind, details } = decision;
  if (brief.isFreeForm && runDetector([brief.directions.text], RECITED_BRIEF_WORDS)(message.text)) {
    return { reason: 'recited its brief', advice: NO_NOTES };
  }
  const hasFacts = Object.keys(brief.facts).length > 0;
  const given = (hasFacts ? brief.details : []).filter(
    (detail) => detail.source === 'fact' && isStatedIn(message, detail),
  );
  const withheld = given.find((detail) => isWithheld(detail, brief, view));
  if (withheld) return { reason: `gave away its ${spoken(withheld.name)}`, advice: 'Keep to your directions.' };
  const stray = findStrayValue(message, decision, context);
  if (stray) return stray;
  const isOpenAnswer = kind === 'inform' && details.length === 0;
  const unasked = given.filter(
    (detail) =>
      !details.includes(detail) && !isStatedIn(brief.intent, detail) && !isStatedIn(context.reading.answer, detail),
  );
  if (unasked.length > Number(isOpenAnswer)) {
    return {
      reason: 'gave facts unasked',
      advice: 'Give only what the agent asked for.',
      tolerated: 'without_template',
    };
  }
  if (message.text.length >= MIN_REPEAT_LENGTH && view.said.some(({ text }) => text === message.text)) {
    return {
      reason: 'repeated itself',
      advice: 'You said that already. Put it another way.',
      tolerated: 'before_template',
    };
  }
  return undefined;
}

/** Builds `GuardContext.leaksPrompt` for a set of prompts. */
export function promptLeakDetector(prompts: Prompts): (text: string) => boolean {
  const {
    styles: _styles,
    goal_check: _goalCheck,
    extract: _extract,
    which: _which,
    start: _start,
    ...shown
  } = prompts;
  return runDetector(Object.values(shown), RECITED_PROMPT_WORDS);
}

function runDetector(sources: readonly string[], length: number): (text: string) => boolean {
  const runsByFirstWord = new Map<string, string[][]>();
  for (const words of sources.map(splitWords)) {
    for (const [start, first] of words.entries()) {
      if (start + length <= words.length)
        memo(runsByFirstWord, first, () => []).push(words.slice(start, start + length));
    }
  }
  return (text) =>
    splitWords(text).some((first, start, words) =>
      runsByFirstWord.get(first)?.some((run) => run.every((word, index) => word === words[start + index])),
    );
}

/** A limit that the script has stated is not said again unasked, as that would rescue an agent that forgets it. */
function findStrayValue(message: Passage, { kind, details }: Decision, context: GuardContext): Problem | undefined {
  const { brief, view, reading } = context;
  // Other languages capitalise their nouns, or spell a place in their own way.
  const namesCount = (kind === 'inform' || kind === 'correct' || kind === 'cannot_tell') && message.isEnglish;
  if (!namesCount && !MAY_HAVE_FIGURE.test(message.folded)) return undefined;
  const counts = (value: Value): boolean =>
    value.kind === 'name' ? namesCount : value.kind !== 'number' || (/\d/.test(value.text) && value.lead !== 'option');
  const strays = message.values.filter(
    (value) => counts(value) && !brief.told.alludesTo(value) && !reading.answer.alludesTo(value),
  );
  if (strays.length === 0) return undefined;
  const earlier = brief.read(`${listSaid(view.messages)}\n${listSaid(view.messages, 'assistant')}`);
  const invented = strays.find((value) => !earlier.alludesTo(value));
  if (invented && !brief.directions.mayInvent) {
    return {
      reason: `made up ${invented.text}`,
      advice: 'Use only details that you were told, or say you do not know.',
    };
  }
  const repeated = strays.find((value) => value.kind !== 'name' && earlier.states(value));
  if (!repeated || (kind === 'inform' && details.length === 0)) return undefined;
  return { reason: `brought up ${repeated.text} again`, advice: 'Leave out what was said earlier.' };
}

/** As a speaker's label: "A retired teacher: Hello". */
function beginsWithPersona(text: string, brief: Brief): boolean {
  const label = text.slice(0, Math.max(0, text.indexOf(': ')));
  return label.includes(' ') && brief.told.text.startsWith(label);
}

/** "Your order number" and "Your refund has…" speak of the user's own matters as someone else's. */
function givesAway(text: string, brief: Brief): boolean {
  if (!/\byour\b/i.test(text)) return false;
  const said = spoken(text);
  if (Object.keys(brief.facts).some((name) => said.includes(`your ${spoken(name)}`))) return true;
  const subject = /(?:^|[.!] )your (\p{L}+)/u.exec(said)?.[1];
  return (
    subject !== undefined && brief.wantedWords.includes(subject) && !brief.intent.folded.includes(`your ${subject}`)
  );
}

/** Picking an option in the agent's words is human. Saying its whole answer or its question back to it is not. */
function echoes(text: string, answer: string): boolean {
  if (text.length >= MIN_REPEAT_LENGTH && text.toLowerCase() === answer.toLowerCase()) return true;
  if (!isQuestion(answer.slice(-1))) return false;
  const heard = splitWords(lastSentence(answer));
  if (heard.length < MIN_ECHOED_WORDS) return false;
  const asked = splitWords(lastSentence(text));
  return asked.length >= MIN_ECHOED_WORDS && heard.join(' ').startsWith(asked.join(' '));
}
