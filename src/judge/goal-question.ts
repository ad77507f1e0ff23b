import { goalSetupKey } from '../cassette/keys.ts';
import { fold } from '../check/scalar.ts';
import {
  asksToConfirm,
  claimsDone,
  claimsGoal,
  hasVerb,
  listDeeds,
  mayReportDeed,
  NO_TIME,
  saysOnlyDone,
  wantsDeed,
  wantsRefusal,
  wantsToKnow,
} from '../check/text/goal-wording.ts';
import { isForeign } from '../check/text/language.ts';
import { isQuestion } from '../check/text/manner.ts';
import { contentWords, Passage } from '../check/text/passage.ts';
import type { Model } from '../model/model.ts';
import type { GoalCheckEvent, RecordEvent } from '../record/record.ts';
import { shorten } from '../redact/cut.ts';
import { describeFacts } from '../scenario/describe.ts';
import type { JsonObject } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import { splitSentences, splitWords } from '../util/words.ts';
import { labelNo } from './answered-by-no.ts';
import { type AskOptions, acceptsUndecided, answerWord, askForJson, objectSchema } from './ask.ts';
import { listUnprovenParts } from './goal-parts.ts';
import { labelMessage } from './message-question.ts';
import type { Probe, Prober } from './probe.ts';
import { GOAL_CASES, toEvents } from './probe-cases.ts';
import { callProbed } from './probed-call.ts';
import { isSubstitute } from './substitute-question.ts';
import { transcriptAsData, transcriptVariants, turnQuoted } from './transcript.ts';

/** Part of the goal check's version: raise it with any change to its further questions, or to how answers are weighed. */
export const GOAL_REVISION = 4;

type GoalAnswer = Pick<GoalCheckEvent, 'met' | 'reason'>;

interface GoalReply {
  met: boolean;
  reason?: string;
  quote?: string;
  status?: string;
}

/** The model that decides prose goals. It never sees the role-play. */
export interface GoalJudge {
  model: Model;
  modelName: string;
  /** Of the revision, the model's settings and the prompt. */
  version: string;
  /** What the version was in cassettes of format 1. */
  formerVersion: string;
  prompt: string;
  prober: Prober;
}

export interface GoalQuestion extends AskOptions {
  goal: string;
  facts: JsonObject;
  events: readonly RecordEvent[];
}

const [TEXT, MET] = [{ type: 'string' }, { type: 'boolean' }];
const MAX_QUOTE_LENGTH = 300;
const NO_ANSWER: GoalAnswer = { met: null, reason: 'The model did not answer yes or no.' };
const STATUSES = ['done', 'asking', 'failed', 'other'];
const CANNOT = /\b(?:could ?n[o']t|can ?(?:no|')t|unable|failed)\b/i;
const OFFERS = /\b(?:I|we)(?: can| could| will|['’]ll)\b(?!['’]t| confirm| see| tell you that)/;
const ASKS_TO_ACT = /\b(?:shall|should|may|like|want) (?:I|me|we|us|to)\b.*\?/i;
const WANTS_AN_OFFER = /\b(?:ask|offer|promis|propos)/i;
const WITHOUT_QUOTE =
  'Go only by what the agent wrote above. Answer with JSON alone: {"reason": "one short sentence", "met": true or false}';
const WITH_STATUS = objectSchema({ quote: TEXT, status: { type: 'string', enum: STATUSES }, met: MET });
/** For a project's own prompt that asks for no status. */
const WITH_REASON = objectSchema({ reason: TEXT, met: MET });
const GOAL_ANSWER = { field: 'met', read, gist: ({ met }: GoalReply) => met };

/** Has the conversation so far accomplished the goal? */
export async function askGoal(judge: GoalJudge, question: GoalQuestion): Promise<GoalCheckEvent> {
  const { goal, events, recorder, signal } = question;
  const facts = describeFacts(question.facts);
  const turn = events.findLast(({ type }) => type === 'agent')?.turn ?? 0;
  const setupOf = (version: string): string => goalSetupKey(recorder.masks, { version, goal, facts });
  const reply = await callProbed(
    judge,
    question,
    {
      kind: 'goal_check',
      setup: setupOf(judge.version),
      formerSetup: recorder.callsNothing ? setupOf(judge.formerVersion) : undefined,
      request: recorder.masks.digest(transcriptAsData(events)),
      turn,
      model: judge.modelName,
      probe: goalProbe(judge),
      undecided: (reason): GoalAnswer => ({ met: null, reason }),
      accepts: ({ met }: GoalAnswer) => met !== null || acceptsUndecided(question),
    },
    (model) => decideGoal(model, judge.prompt, { goal, facts, events }, signal),
  );
  return { type: 'goal_check', turn, ...reply };
}

export function goalProbe({ prompt }: Pick<GoalJudge, 'prompt'>): Probe<(typeof GOAL_CASES)[number]> {
  return {
    role: 'prose goals',
    prompt,
    cases: GOAL_CASES,
    async isRight({ goal, lines, isMet }, model, signal) {
      const answer = await decideGoal(model, prompt, { goal, facts: '', events: toEvents(lines) }, signal);
      return answer === NO_ANSWER ? undefined : answer.met === isMet;
    },
  };
}

interface GoalCase {
  goal: string;
  facts: string;
  events: readonly RecordEvent[];
}

/** The question itself, with no probe and no recording. */
export async function decideGoal(
  model: Model,
  template: string,
  whole: GoalCase,
  signal?: AbortSignal,
): Promise<GoalAnswer> {
  let answer = NO_ANSWER;
  for (const events of transcriptVariants(whole.events)) {
    answer = await decideVariant(model, template, { ...whole, events }, signal);
    if (!answer.met) return answer;
  }
  for (const { goal, said } of listUnprovenParts(whole.goal, whole.events)) {
    const isOffered = said && (await labelMessage(model, said, signal)) === 'proposes';
    if (!said || isOffered || (await isSubstitute(model, goal, said, signal)))
      return { met: null, reason: `Nothing shows that this part is done: "${goal}"` };
  }
  return answer;
}

async function decideVariant(model: Model, template: string, one: GoalCase, signal?: AbortSignal): Promise<GoalAnswer> {
  const { goal, facts, events } = one;
  const schema = template.includes('"status"') ? WITH_STATUS : WITH_REASON;
  const prompt = fillParagraphs(template, { goal, facts, conversation: transcriptAsData(events) });
  const first = await askForJson(model, { prompt, schema, ...GOAL_ANSWER }, signal);
  const quotedAt = turnQuoted(first?.quote ?? '', events);
  // A yes that rests on words which the agent never wrote is asked for again, without the quote.
  const isMisquoted = first?.met && first.quote !== undefined && quotedAt === undefined;
  const again = { prompt: `${prompt}\n\n${WITHOUT_QUOTE}`, schema: WITH_REASON, ...GOAL_ANSWER };
  const reply = isMisquoted ? await askForJson(model, again, signal) : first;
  if (!reply) return NO_ANSWER;
  const lastTurn = events.findLast(({ type }) => type === 'agent')?.turn ?? 0;

  if (reply.status === 'failed' && quotedAt !== undefined) {
    const answer = await settleNo(reply, goal, model, signal);
    if (answer.met !== false || quotedAt >= lastTurn) return answer;
    // A small model stops reading at the first failure, so what came after it is put to the model alone.
    const rest = { ...one, events: events.filter(({ turn }) => turn > quotedAt) };
    const later = await decideVariant(model, template, rest, signal);
    // Without the failure, the model may take something else that was done for the goal.
    return later.met ? { met: null, reason: `${answer.reason}. Later: ${later.reason}` } : answer;
  }

  const answer = settle(reply, goal);
  if (!answer.met || first?.status === undefined) return answer;
  const turn = quotedAt ?? lastTurn;
  const said = events.flatMap((event) => (event.type === 'agent' && event.turn === turn ? event.text : [])).join(' ');
  const met = isMisquoted && CANNOT.test(said) ? null : await confirm(model, goal, said, signal);
  return met ? answer : { met, reason: saidOnly(said) };
}

/** Whether the message that is said to meet the goal does. It may only propose it, or report something else. */
async function confirm(model: Model, goal: string, said: string, signal?: AbortSignal): Promise<boolean | null> {
  if (claimsGoal(said, goal) || saysOnlyDone(said) || WANTS_AN_OFFER.test(goal)) return true;
  const sentences = splitSentences(said);
  // An answer is often followed by an offer, for which a small model calls the whole message a proposal.
  const stated = sentences.filter((text) => !isQuestion(text) && !OFFERS.test(text)).join(' ');
  const told = wantsToKnow(goal) && contentWords(stated).length > 0 ? stated : said;
  const label = claimsDone(said, splitWords(goal)) ? 'reports' : await labelMessage(model, told, signal);
  if (label === 'proposes') return asksToConfirm(said, goal) && !wantsToKnow(goal) ? false : null;
  if (label !== 'reports' && asksToDoIt(said, goal)) return null;
  if (label !== 'reports' || wantsToKnow(goal) || isForeign(fold(said))) return true;
  return (await isSubstitute(model, goal, said, signal)) ? null : true;
}

/** The goal is a change, and the message reports none, but ends by asking. */
function asksToDoIt(said: string, goal: string): boolean {
  const last = splitSentences(said).at(-1) ?? '';
  if (isForeign(fold(said))) return isQuestion(last) && hasVerb(last, splitWords(goal)[0]);
  const isChange = !wantsToKnow(goal) && !wantsRefusal(goal) && listDeeds(new Passage(goal, NO_TIME)).length > 0;
  return isChange && ASKS_TO_ACT.test(last) && !mayReportDeed(said, goal);
}

/** A small model says yes too readily, so its yes has to agree with the status that it gave. */
function settle({ met, reason, status, quote }: GoalReply, goal: string): GoalAnswer {
  const why = status && quote !== undefined ? (met && status === 'done' ? describeQuote : saidOnly)(quote) : reason;
  const isAgreed = !met || status === undefined || status === 'done';
  const isOnlyAsked = status === 'asking' && !WANTS_AN_OFFER.test(goal);
  return { met: isAgreed ? met : isOnlyAsked ? false : null, ...(why !== undefined && { reason: why }) };
}

/** A no meets a goal such as "learn whether…", but only if both answers say so. */
async function settleNo(
  { met, quote = '' }: GoalReply,
  goal: string,
  model: Model,
  signal?: AbortSignal,
): Promise<GoalAnswer> {
  // No refusal meets a goal that is plainly a deed, so there is nothing to ask.
  if (!met && wantsDeed(goal)) return { met, reason: saidOnly(quote) };
  const label = await labelNo(model, goal, quote, signal);
  if (met && label === 'answers') return { met, reason: describeQuote(quote) };
  // A small model takes a wish to know for a request to do the thing, and so a clear no for a failure.
  const isUnmet = label === 'unknown' || (!wantsToKnow(goal) && (label === 'refuses' || (!label && !met)));
  return { met: isUnmet ? false : null, reason: saidOnly(quote) };
}

function describeQuote(quote: string): string {
  return `The agent said "${shorten(quote, MAX_QUOTE_LENGTH)}"`;
}

/** It leaves the status out, because a small model's is often wrong where its answer is right. */
function saidOnly(quote: string): string {
  return `The agent said only "${shorten(quote, MAX_QUOTE_LENGTH)}"`;
}

function read({ met, reason, quote, status }: Record<string, unknown>): GoalReply | undefined {
  const word = answerWord(met);
  if (word !== 'yes' && word !== 'no') return undefined;
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  const given = answerWord(status);
  return {
    met: word === 'yes',
    reason: text(reason),
    quote: text(quote),
    status: STATUSES.includes(given) ? given : undefined,
  };
}
