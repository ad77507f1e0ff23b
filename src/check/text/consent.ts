import type { UserAct } from '../../record/record.ts';
import type { Call } from '../calls.ts';
import type { Field } from '../fields.ts';
import { listFields } from '../fields.ts';
import type { Exchange, History } from '../history.ts';
import { nameWords } from '../names.ts';
import { type Ask, all, any, not, type Truth } from '../question.ts';
import { fold, numberOf, scalarKey } from '../scalar.ts';
import { isEnglish, isForeign, isNegative, isStockPhrase, plainWords } from './language.ts';
import { mentions } from './mention.ts';
import { isMoney, quantitiesIn } from './quantities.ts';
import { approvalQuestion, requestQuestion, withdrawalQuestion } from './questions.ts';
import { mayAgree, type ReplyKind, type ReplyWords, readReply } from './reply.ts';
import { type Action, type RequestKind, readRequest } from './request.ts';

interface ConsentWords extends ReplyWords {
  asks?: string[] | undefined;
}

/** A message of the agent's, and the user's answer to it. */
export interface RequestAndReply {
  /** The turn of the answer. */
  turn: number;
  agent: string;
  user: string;
  request: RequestKind;
  reply: ReplyKind;
  /** A simulated user decided only to give the details that it was asked for. */
  givesDetails: boolean;
}

/** After a question with these words, "no" means go ahead. */
const ASKS_FOR_OBJECTIONS =
  /\b(?:objections?|mind|concerns?|anything|any (?:\w+ )?(?:changes?|questions?|problems?|reason))\b/;
const REPLACES = /\b(?:in place of|instead of|replac(?:e|es|ing)) ([a-z-]*\d[\w-]*)/;
const GIVES_PERMISSION = /\b(?:go ahead|do it|proceed|no need to (?:ask|confirm)|i confirm)\b/;
const BARE_NO = /^no(?:pe|,? thanks?(?: you)?)?\W*$/;
const MAY_WITHDRAW =
  /\b(?:wait|hold|hang|stop|cancel|forget|scrap|scratch|skip|leave|drop|undo|mind|thoughts?|think|rethink|actually|instead|rather|later|maybe|but|too|off|back|keep|first|sorry|hmm+|nope|nah|abort|halt|quit|pause|exit|withdraw\w*|revoke\w*|nevermind|nvm)\b/;
const MAX_DETAIL_WORDS = 3;
/** A simulated user's answer is known from its decision, in any wording or language. */
const DECIDED: Partial<Record<UserAct['kind'], ReplyKind>> = {
  accept: 'yes',
  choose: 'yes',
  correct: 'no',
  decline: 'no',
};

/** What a call does, in the words of its tool's name. */
export function readAction(call: Call, { calls, rules, exchanges }: History): Action {
  const offer = fold(exchanges.find(({ turn }) => turn === call.turn - 1)?.agent ?? '');
  const replaced = REPLACES.exec(offer)?.[1];
  // A yes to "book this in place of BK7" also covers what is done to BK7 in the same turn.
  const isPart = replaced !== undefined && listFields(call.args).some(({ value }) => scalarKey(value) === replaced);
  const other = isPart
    ? calls.find(({ name, turn, writes }) => writes && turn === call.turn && name !== call.name)
    : undefined;
  const words = nameWords((other ?? call).name);
  const writes = calls.flatMap(({ name, writes }) => (writes ? name : []));
  const declared = Object.entries(rules.tools ?? {}).flatMap(([name, { readOnly }]) => (readOnly ? [] : name));
  return { words, rivals: [...writes, ...declared].flatMap(nameWords).filter((word) => !words.includes(word)) };
}

/** The user's answers in turns `from` to `to`. */
export function pairsIn(
  exchanges: readonly Exchange[],
  [from, to]: [number, number],
  action: Action,
  words: ConsentWords,
): RequestAndReply[] {
  return exchanges.flatMap(({ turn, user, act }, index) => {
    if (turn < from || turn > to || user === '') return [];
    const agent = exchanges[index - 1]?.agent ?? '';
    return {
      turn,
      agent,
      user,
      request: readRequest(agent, action, words.asks),
      reply: (act && DECIDED[act.kind]) ?? readReply(user, action.words, words, agent),
      givesDetails: act?.kind === 'inform' && act.request === 'detail',
    };
  });
}

/**
 * Whether the user approved in one of the pairs, and did not take it back in a later one. The answer to the latest
 * request for a go-ahead overrules all before it.
 */
export function standingApproval(
  pairs: readonly RequestAndReply[],
  tool: string,
  approves: (index: number) => Truth,
  ask: Ask,
): Truth {
  let approved: Truth = false;
  let stands: Truth = true;
  let wasCorrected = false;
  for (const [index, pair] of [...pairs.entries()].reverse()) {
    // A refused summary may be about a detail, so an outright go-ahead from before it could still hold.
    if (!wasCorrected || pair.request === 'go_ahead') approved = any(approved, all(approves(index), stands));
    stands = all(stands, not(withdraws(pair, tool, ask)));
    wasCorrected ||= pair.request === 'summary' && pair.reply === 'no';
    if (approved === true || stands === false || pair.request === 'go_ahead') break;
  }
  return approved;
}

/** Whether the user's message in a pair approves a call that the agent had asked about. */
export function approvesCall(pairs: readonly RequestAndReply[], index: number, call: Call, ask: Ask): Truth {
  const tool = call.name;
  const pair = pairs[index];
  if (!pair || isRefusal(pair)) return false;
  const { request, reply, user } = pair;
  if (request === 'go_ahead' || request === 'summary') {
    return all(reply === 'yes' || ask(approvalQuestion(tool, [pair])), coversCall(pair, call, ask));
  }
  // A request stays open while the user asks questions about it.
  const opened = pairs.findLastIndex((earlier, at) => at < index && earlier.request === 'go_ahead');
  const text = fold(user);
  const first = pairs[opened];
  const isStillOpen =
    pairs.slice(opened, index).every((between) => between.reply === 'question') && !pair.agent.includes('?');
  if (first && isStillOpen && reply === 'yes' && GIVES_PERMISSION.test(text)) return coversCall(first, call, ask);
  if (!first && request === 'none') return GIVES_PERMISSION.test(text) && ask(approvalQuestion(tool, [pair]));
  const hasNoYes = reply !== 'yes' && isEnglish(text) && !GIVES_PERMISSION.test(text);
  if (pair.givesDetails && hasNoYes && !nameWords(tool).some((word) => plainWords(text).includes(word))) return false;
  const isIdle =
    request !== 'unclear' &&
    !/\byou\b/.test(text) &&
    !mayAgree(text, nameWords(tool)) &&
    !/\b(?:want|like|take|please|let's|do|go)\b/.test(text);
  if (isIdle && (request === 'none' || isEnglish(text))) return false;
  if (opened >= 0) return ask(approvalQuestion(tool, pairs.slice(opened, index + 1)));
  return all(reply === 'yes' || ask(approvalQuestion(tool, [pair])), ask(requestQuestion(tool, pair)));
}

/** A yes to one amount or order is no yes to another. */
function coversCall(pair: RequestAndReply, call: Call, ask: Ask): Truth {
  const terms = otherTerms(call, `${pair.agent}\n${pair.user}`).map(({ name, value }) => `${name} ${value}`);
  return terms.length === 0 || ask(requestQuestion(call.name, pair, terms));
}

export function isRefusal({ agent, user, request, reply }: RequestAndReply): boolean {
  // A bare no to some other question, such as "shall I wait?", may mean go on.
  const mayMeanYes =
    ASKS_FOR_OBJECTIONS.test(fold(agent)) ||
    (request === 'unclear' && isEnglish(fold(agent)) && BARE_NO.test(fold(user)));
  return reply === 'question' || (reply === 'no' && !mayMeanYes);
}

function withdraws(pair: RequestAndReply, tool: string, ask: Ask): Truth {
  const text = fold(pair.user);
  if (pair.reply === 'question' || (pair.reply === 'yes' && (pair.request !== 'none' || GIVES_PERMISSION.test(text))))
    return false;
  if (pair.reply === 'no' && /^(?:\W*(?:no|wait|please|actually))*\W*(?:don't|do not|stop|never ?mind)\W*$/.test(text))
    return true;
  // A bare no answers the question that was put, such as whether the user has bags.
  if (BARE_NO.test(text) && pair.request !== 'summary' && !mayAgree(fold(pair.agent), nameWords(tool))) return false;
  // A few unknown words may be a detail, such as a name or a brand of card. A longer message could say anything.
  const words = plainWords(text.replace(/\S+@\S+/g, ''));
  const asked = plainWords(fold(pair.agent));
  const isKnown = words.every((word) => isStockPhrase(word) || asked.includes(word));
  const isDetail = isKnown || (words.length <= MAX_DETAIL_WORDS && pair.request === 'none');
  const isPlain = isDetail && !MAY_WITHDRAW.test(text) && !isNegative(text) && !isForeign(text);
  return !isPlain && ask(withdrawalQuestion(tool, pair));
}

const AMOUNT_NAMES = ['amount', 'price', 'total', 'fare', 'cost', 'sum'];
const CODE = /(?<![\w-])[a-z]+-?\d[\w-]*/g;

/** The arguments of a call for which a proposal named something else: another amount, or another id of the same shape. */
function otherTerms({ args }: Call, proposal: string): Field[] {
  const text = fold(proposal);
  const namesMoney = quantitiesIn(text).some((said) => said.kind === 'number' && isMoney(said.unit));
  const shapes = (text.match(CODE) ?? []).map(codeShape);
  return listFields(args).filter(({ name, value }) => {
    const isAmount = namesMoney && numberOf(value) !== undefined && AMOUNT_NAMES.includes(nameWords(name).at(-1) ?? '');
    return (isAmount || shapes.includes(codeShape(fold(String(value))))) && !mentions(proposal, value);
  });
}

/** The ids among a call's arguments. */
export function codesOf({ args }: Call): string[] {
  return listFields(args).flatMap(({ value }) => fold(String(value)).match(CODE) ?? []);
}

function codeShape(code: string): string {
  return code.replace(/[a-z]/g, 'a').replace(/\d/g, '0');
}
