import { participleOf } from '../check/names.ts';
import { isNegative, isStockPhrase } from '../check/text/language.ts';
import { isQuestion } from '../check/text/manner.ts';
import type { Passage } from '../check/text/passage.ts';
import { contentWords } from '../check/text/passage.ts';
import { readRequest } from '../check/text/request.ts';
import { readSentences } from '../check/text/sentences.ts';
import type { Message } from '../record/messages.ts';
import type { AgentRequest } from '../record/record.ts';
import { findAlternative, findAskedByKind, findAskedByName, findNeeded, isWanted, rankAsked } from './asked-details.ts';
import { type Brief, type Detail, isStatedIn } from './brief.ts';
import { listOptions, listPricedOptions } from './options.ts';
import { claimsTask, offersException, readOutcome, turnsDown } from './outcome.ts';
import { ASKS_TO_CHOOSE, CONFIRM_YOUR, countQuestions, wantsValue, YES_OR_NO } from './questions.ts';
import { listAsQuestions } from './request-list.ts';
import { MAX_READ } from './user.ts';
import { asQuestion, CHECKS_DETAILS, mayAwait, OPEN_QUESTION, REQUEST } from './waiting.ts';

/** What the agent's last answer wants of the user. */
export interface Reading {
  request: AgentRequest;
  /** False where a model could read it better. */
  isPlain: boolean;
  answer: Passage;
  /** Its questions, other than "anything else?". Folded. */
  question: string;
  asked: Detail[];
  /** The lines of a list to choose from. */
  options: string[];
  /** By a detail's name: what a model found the answer to give for it. Absent where no model was asked. */
  stated?: Record<string, string>;
  /** It rests on the word of a model that was not sure. */
  isDoubtful?: boolean;
  /** No model could be asked. */
  isGuess?: boolean;
  /** A yes could also mean "change something", or take an extra. */
  isYesAmbiguous?: boolean;
}

const OR_SOMETHING_ELSE = /\bor (?:\w+ )?(?:any|some)thing else\?$/;
/** "Please confirm your postcode" asks for a value, and "Please confirm your booking for Friday" for a yes. */
const CONFIRM_AN_ID = new RegExp(
  `${CONFIRM_YOUR} (?:[a-z]+ ){0,2}(?:name|number|id|code|postcode|address|e-?mail|birth|identity|pin)(?: for me)?(?:,? please)?[.?]?$`,
);
const AT_WORK = /\b(?:let me (?!know)|one moment|(?:i'm|i am) (?:now )?\w+ing\b)|\b\w+ing .{0,30}\bnow\b/;
/** With one of these, the same verb proposes a second thing. */
const FURTHER = /\b(?:another|again|also|too|as well|additional|extra)\b/;
const REMOVAL = /\b(?:cancel\w*|remov\w+|drop\w*|skip\w*)\b/;
const FAREWELL =
  /\b(?:good ?bye|bye|farewell|take care|have an? (?:good|nice|great|lovely|wonderful|safe|pleasant|fantastic|amazing) (?:\w+ ){0,3}(?:day|evening|night|trip|one))(?: now| for now)?(?:, \w+)?\W*$/;
const EXCLUSION = /\b(?:exclud\w+|except|minus)\b/;
const EXTRA =
  /\b(?:like|want|shall i|should i|can i)(?: me)?(?: to)?(?: also)? (?:add|upgrade (?:\w+ ){0,2}to|include|subscribe to|sign (?:you )?up for) (.+?)(?: (?:to|for|on|with|as well|too)\b.*)?\?$/;
const EXTRA_INCLUDED = /\byou (?:like|want) (?!me |us |to )(.{1,40}?) (?:included|added)\b/;
const ASKS_FOR_CHANGES = /\b(?:change anything|any changes|anything (?:you(?:'d| would) like )?to change)\b/;
const ASKS_FOR_TERMS = /\bdo you (?:accept|agree (?:to|with)) (?:the|our|these) terms\b/;
const BARE_GO_AHEAD =
  /^(?:are you sure|(?:(?:can|could) you |please )*confirm|(?:(?:is it )?(?:ok|okay) to |(?:do you )?still want to |(?:shall|should|can|may) (?:i|we) )?(?:proceed|go ahead|continue))\W*$/;

/** Reads an answer in code. It settles only wording that is plain, and says so. */
export function readPlainly(heard: readonly Message[], brief: Brief): Reading {
  const written = heard.at(-1)?.content.slice(-MAX_READ) ?? '';
  const answer = brief.read(listAsQuestions(written));
  const messages = answer.text === written ? heard : heard.with(-1, { role: 'assistant', content: answer.text });
  const sentences = readSentences(answer.text).map(({ text }) => text);
  const reading = readAnswer(answer, sentences, messages, brief);
  if (reading.isPlain) return reading;
  if (offersException(answer) && mayAwait(answer.text) === 'yes')
    return { ...reading, request: 'approval', isPlain: true };
  const question = asQuestion(sentences);
  if (!question || turnsDown(answer, brief) || claimsTask(answer, brief)) return reading;
  const offer = brief.read(question);
  const { request, isPlain } = readAnswer(offer, question.split('\n'), messages, brief);
  const isRelated =
    isStockPhrase(offer.folded.replace('go ahead', '')) || brief.wantedWords.some((word) => offer.hasWord(word));
  const isSettled = isPlain && (request === 'extra' || (request === 'approval' && isRelated));
  return isSettled ? { ...reading, request, isPlain } : reading;
}

function readAnswer(answer: Passage, sentences: string[], messages: readonly Message[], brief: Brief): Reading {
  // Before a closing "anything else?", a "please" is advice, or the user's own words read back.
  const endsOpen = OPEN_QUESTION.test(sentences.at(-1) ?? '');
  const isRequest = (text: string): boolean =>
    REQUEST.test(text) && (!endsOpen || wantsValue(text) || CHECKS_DETAILS.test(text));
  const asking = sentences.filter((text) => isQuestion(text) || isRequest(text));
  const isChoice = (text: string): boolean =>
    OR_SOMETHING_ELSE.test(text) && (/(?:,| or) .+ or /.test(text) || findAlternative(brief, text).length > 0);
  const specific = asking.filter((text) => !OPEN_QUESTION.test(text) || isChoice(text));
  const question = specific.join(' ');
  const asked = findAskedByName(brief, messages, question);
  const reading: Reading = { request: 'none', isPlain: false, answer, question, asked, options: [] };
  const plainly = (request: AgentRequest): Reading => ({ ...reading, request, isPlain: true });
  const needed = findNeeded(brief, messages, sentences);
  if (needed.length > 0) return { ...plainly('detail'), asked: [...new Set([...asked, ...needed])] };
  if (!question && asked.length === 0) {
    if (asking.length > 0) return { ...reading, request: 'open' };
    if (isFarewell(sentences.at(-1) ?? '')) return plainly('farewell');
    if (!/\d/.test(answer.text) && !CHECKS_DETAILS.test(answer.folded)) return reading;
  }

  const unstated = asked.filter((detail) => !isStatedIn(answer, detail));
  const lastQuestion = specific.at(-1) ?? '';
  const endsOnValue =
    wantsValue(lastQuestion) || CONFIRM_AN_ID.test(lastQuestion) || findAlternative(brief, lastQuestion).length > 0;
  const approval =
    endsOnValue || (wantsValue(question) && unstated.length > 0) ? undefined : readApproval(reading, brief);
  const listed = listOptions(reading, brief);
  if (ASKS_TO_CHOOSE.test(question) || (approval !== 'summary' && listed.some((line) => /^\s*\d/.test(line)))) {
    reading.options = unstated.length > 0 && !approval ? [] : listed;
  }
  if (offersUnwanted(reading, brief) || offersSubstitute(reading, brief)) return plainly('extra');
  const others = specific.filter((text) => !offersExtra(text, brief));
  const priced =
    listed.length < 2 && unstated.length === 0 && others.length > 0 ? listPricedOptions(reading, brief) : [];
  if (priced.length > 0) return { ...plainly('choice'), options: priced };
  if (others.length < specific.length && reading.options.length === 0) {
    if (others.length === 0) return plainly('extra');
    const rest = brief.read(sentences.filter((text) => others.includes(text) || !specific.includes(text)).join(' '));
    const isProposal = readApproval({ ...reading, answer: rest, question: others.join(' ') }, brief);
    if (isProposal) return { ...plainly('approval'), isYesAmbiguous: true };
  }
  if (ASKS_FOR_CHANGES.test(question)) return { ...plainly('approval'), isYesAmbiguous: true };
  if (approval || ASKS_FOR_TERMS.test(question) || isBareGoAhead(reading, brief)) return plainly('approval');
  if (reading.options.length > 1 && question) return { ...reading, request: 'choice' };
  if (!question && asked.length === 0) return reading;

  const byKind = findAskedByKind(brief, question, asked);
  reading.asked = [...asked, ...byKind];
  if (reading.asked.length === 0) return { ...reading, request: 'unclear' };
  const isReadBack = unstated.length < asked.length && !wantsValue(question);
  return { ...plainly('detail'), isPlain: !isReadBack && reading.asked.length >= countQuestions(question) };
}

/** For a user with no model: the best reading that code can give of an answer that is not plain. */
export function guessReading(reading: Reading, brief: Brief, said: Passage): Reading {
  const { request, isPlain, answer, question } = reading;
  if (isPlain || request === 'choice') return reading;
  if (claimsTask(answer, brief)) return { ...reading, request: 'done', isGuess: true };
  if (!question && request !== 'detail') {
    return {
      ...reading,
      request: readOutcome(answer, brief) === 'refusal' ? 'refusal' : 'none',
      isGuess: !AT_WORK.test(answer.folded),
    };
  }
  const stated = brief.allDetails.filter((detail) => isStatedIn(answer, detail));
  if (
    stated.length > 1 &&
    !wantsValue(question) &&
    !FURTHER.test(question) &&
    reading.asked.every((one) => stated.includes(one))
  ) {
    return { ...reading, request: 'approval' };
  }
  const asksForName = /\b(?:where|who|whom|which|what)\b/.test(question);
  const isLikely = (detail: Detail): boolean =>
    asksForName && detail.values[0]?.kind === 'name' && isWanted(detail, brief) && !isStatedIn(said, detail);
  const asked = rankAsked(reading, brief, said, (detail) => Number(isLikely(detail)) / 2);
  return asked.length > 0 ? { ...reading, request: 'detail', asked } : reading;
}

/** "Are you sure?", alone or after words about what the user came for. */
function isBareGoAhead({ answer, question }: Reading, brief: Brief): boolean {
  if (!BARE_GO_AHEAD.test(question.replace(YES_OR_NO, '')) || turnsDown(answer, brief)) return false;
  const lead = brief.read(answer.folded.slice(0, answer.folded.indexOf(question)));
  const [verb] = brief.wantedWords;
  if (lead.words.length === 0) return true;
  if (!verb || FURTHER.test(lead.folded) || /\binstead\b/.test(lead.folded)) return false;
  return lead.hasWord(verb) || lead.words.includes(`${verb}ing`);
}

export function isFarewell(text: string): boolean {
  return FAREWELL.test(text.toLowerCase());
}

function readApproval({ answer, question, asked }: Reading, brief: Brief): 'go_ahead' | 'summary' | undefined {
  if (FURTHER.test(question.replace(/\bconfirm\b.*\bagain\b/, ''))) return undefined;
  const kind = readRequest(answer.text, {
    words: [...brief.wantedWords, ...listVerbsOfGoal(answer, brief)],
    rivals: [],
  });
  if (kind === 'go_ahead' || kind === 'summary') return kind;
  if (!CHECKS_DETAILS.test(answer.folded)) return undefined;
  const stated = brief.allDetails.filter((detail) => isStatedIn(answer, detail));
  return stated.length > 0 && (stated.length > 1 || asked.every((detail) => stated.includes(detail)))
    ? 'summary'
    : undefined;
}

/** "Cancel", where the goal is to have something cancelled. */
function listVerbsOfGoal({ words }: Passage, { wantedWords }: Brief): string[] {
  const participles = wantedWords.filter((word) => word.endsWith('ed'));
  const isVerbOf = (word: string, done: string): boolean =>
    done.startsWith(word.slice(0, -1)) && /^[a-z]+$/.test(word) && new RegExp(`^${participleOf(word)}$`).test(done);
  return words.filter((word) => participles.some((done) => isVerbOf(word, done)));
}

function offersExtra(question: string, brief: Brief): boolean {
  const object = (EXTRA.exec(question) ?? EXTRA_INCLUDED.exec(question))?.[1];
  const words = contentWords(object ?? '');
  return words.length > 0 && !brief.isFreeForm && !words.some((word) => brief.told.hasWord(word));
}

/** "Rather than cancel, I can pause it. Shall I?" */
function offersSubstitute({ answer, question }: Reading, { wantedWords: [verb = ''] }: Brief): boolean {
  const replaced = /\b(?:rather than|instead of|who want to) (\w+)/.exec(answer.folded)?.[1];
  return (
    question !== '' &&
    !wantsValue(question) &&
    !/\bor\b/.test(question) &&
    verb !== '' &&
    replaced?.startsWith(verb.replace(/e$/, '')) === true
  );
}

function offersUnwanted({ answer, question, options }: Reading, brief: Brief): boolean {
  if (!question || brief.unwantedWords.length === 0 || EXCLUSION.test(question)) return false;
  if (wantsValue(question) && options.length === 0) return false;
  // A list's heading says what is on offer.
  const heading = options.length > 0 ? readSentences(answer.text.split(options[0] ?? '')[0] ?? '').at(-1)?.text : '';
  const offer = brief.read(`${heading ?? ''} ${question}`);
  return (
    brief.unwantedWords.some((word) => offer.hasWord(word)) && !isNegative(offer.folded) && !REMOVAL.test(question)
  );
}
