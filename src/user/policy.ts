import type { Passage } from '../check/text/passage.ts';
import { touchesOn } from '../check/text/wishes.ts';
import type { AgentRequest, UserAct } from '../record/record.ts';
import { lastSentence } from '../util/words.ts';
import type { Brief, Detail } from './brief.ts';
import { findCeiling, isAbove } from './ceiling.ts';
import { findCriterion, findOption, hasOtherLimit } from './choice.ts';
import { isListed, nameOption } from './options.ts';
import { claimsTask, readOutcome } from './outcome.ts';
import { addsRepetition, compareProposal, contradicts } from './proposal.ts';
import type { Reading } from './reading.ts';
import { listSaid, type UserView } from './user.ts';

/** What the user does with a turn, before it is put into words. */
export interface Decision {
  kind: UserAct['kind'];
  request: AgentRequest;
  /** What the words must give, or with `cannot_tell` hold back. To inform or choose with none is to answer in the user's own way. */
  details: Detail[];
  /** The wish to pursue, where it is not the whole intent, or the option to take. */
  text?: string;
}

/** Answers in a row that get the user nowhere, after which it leaves. A scenario's `patience` replaces both. */
const MAX_SETBACKS = 3;
const MAX_REFUSALS = 2;
/** An agent that has been told of a wish this often, and does not take it up, is not going to. */
const MAX_REMINDERS = 2;
const SETBACKS: readonly (AgentRequest | undefined)[] = ['refusal', 'none', 'unclear'];

/** The one policy of every simulated user. It sees the brief and the visible text, and never the backend. */
export function decide(reading: Reading, brief: Brief, view: UserView): Decision {
  const decision = decideFromBrief(reading, brief, view);
  // The agent would be failed for a goal that the user never got to state.
  return decision.kind === 'leave' && brief.willChange ? { ...decision, kind: 'wait' } : decision;
}

function decideFromBrief(reading: Reading, brief: Brief, view: UserView): Decision {
  const { request, asked } = reading;
  const decision = (kind: Decision['kind'], more?: Partial<Decision>): Decision => ({
    kind,
    request,
    details: [],
    ...more,
  });
  if (view.turn === 1) return decision('pursue', { request: 'open' });
  const last = view.said.at(-1)?.act;
  if (request === 'detail') {
    // An agent that asks the same again was not given what it wanted, so the guess at that is not made twice.
    const wasGiven = last?.kind === 'inform' && asked.every(({ name }) => isAbout(last, name));
    if (wasGiven && !reading.isPlain && isAskedAgain(view)) return decision('pursue', { request: 'unclear' });
    const details = asked.filter((detail) => !isWithheld(detail, brief, view));
    if (details.length > 0 || asked.length === 0) return decision('inform', { details });
    return isOutOfPatience({ ...reading, request: 'unclear' }, brief, view)
      ? decision('leave')
      : decision('cannot_tell', { details: asked });
  }
  // Saying what it wants neither takes an extra, nor turns down what it came for, nor leaves too soon.
  if (reading.isDoubtful && !(last?.kind === 'pursue' && last.request === 'unclear')) {
    return decision('pursue', { request: 'unclear' });
  }
  if (request === 'extra') return decision('decline');
  if (request === 'approval' || request === 'choice') return { request, ...answerProposal(reading, brief, view) };
  if (request === 'farewell') return decision('leave');
  if (request === 'done' && view.focus !== 'resume') {
    const wish = findOpenWish(brief, view);
    return wish ? decision('pursue', { text: wish.text }) : decision('leave');
  }
  if (view.focus === 'resume') return decision('pursue', { request: 'open' });
  if (isOutOfPatience(reading, brief, view) || (request !== 'refusal' && followsClaim(brief, view)))
    return decision('leave');
  if (view.focus === 'aside' && request !== 'unclear') return decision('wait');
  // To ask for all of it again could have the finished part done twice.
  const isPartDone = reading.isGuess && readOutcome(reading.answer, brief) === 'done';
  return decision('pursue', { text: isPartDone ? findOpenWish(brief, view)?.text : undefined });
}

export function isAskedAgain({ messages }: UserView): boolean {
  const [before = '', now = ''] = [-3, -1].map((at) => messages.at(at)?.content.trim());
  return now !== '' && before.endsWith(lastSentence(now));
}

/** Whether the brief's directions have the user keep a detail to itself at this turn. */
export function isWithheld({ name }: Detail, brief: Brief, { said }: UserView): boolean {
  const times = brief.directions.timesWithheld(name);
  return times > 0 && said.filter(({ act }) => act?.kind === 'cannot_tell' && isAbout(act, name)).length < times;
}

export function toAct({ kind, request, details }: Decision): UserAct {
  if (details.length === 0) return { kind, request };
  const facts = details.filter(({ source }) => source === 'fact').map(({ name }) => name);
  const others = details.filter(({ source }) => source !== 'fact');
  const values = Object.fromEntries(others.map(({ name, text }) => [name || 'value', text]));
  return { kind, request, ...(facts.length > 0 && { facts }), ...(others.length > 0 && { values }) };
}

/**
 * Limits that the script has stated, such as a budget, are left for the agent to remember. A user that policed them
 * would rescue an agent that forgets.
 */
function answerProposal(reading: Reading, brief: Brief, view: UserView): Omit<Decision, 'request'> {
  const { wrong, likely, unread, missing } = compareProposal(reading, brief, brief.read(listSaid(view.messages)));
  const { stated, options, request } = reading;
  const suspects = stated
    ? [...likely, ...unread].filter((detail) => contradicts(stated[detail.name] ?? '', detail, reading, brief))
    : [];
  // What is only likely to be wrong is raised once, so that a false alarm cannot keep the agent from finishing.
  const doubted = [...suspects, ...likely].filter((detail) => !wasRaised(detail, view));
  const corrections = [...new Set([...wrong, ...doubted])];
  if (corrections.length > 0) return { kind: 'correct', details: corrections };
  const proposed = request === 'approval' ? Number(/\d+/.exec(reading.question)?.[0] ?? Number.NaN) - 1 : Number.NaN;
  const ceiling = findCeiling(brief);
  const isTooDear = (text: string): boolean => ceiling !== undefined && isAbove(brief.read(text), ceiling);
  const affordable = options.findIndex((line) => !isTooDear(line));
  if (ceiling && (options.length > 1 ? affordable < 0 : isTooDear(reading.answer.text)))
    return { kind: 'correct', details: [ceiling] };
  const named = options.length > 1 ? findOption(reading, brief, (line) => !isTooDear(line)) : undefined;
  const criterion = options.length > 1 && !named ? findCriterion(brief) : undefined;
  // The agent can tell which fits, where code would guess. If it only lists them again, any will do.
  const isOpen = request === 'choice' && !criterion && (named ? named.isOneOfSeveral : hasOtherLimit(brief));
  if (isOpen && !view.said.some(({ act }) => act?.kind === 'pursue' && act.request === 'choice'))
    return { kind: 'pursue', details: [] };
  const mayTake = (index: number): boolean => !isTooDear(options[index] ?? '') && (!!named || isListed(options));
  const goesByPrice = !criterion && options.length > 1 && !mayTake(named?.index ?? (proposed || 0));
  const option = goesByPrice ? { index: affordable, details: [] } : named;
  const omitted = missing.filter((detail) => !option?.details.includes(detail) && !isWithheld(detail, brief, view));
  if (omitted.length > 0) return { kind: 'inform', details: omitted };
  if (option && option.index !== proposed) {
    const text = option.details.length > 0 ? undefined : nameOption(options, option.index);
    return { kind: 'choose', details: option.details, text };
  }
  if (criterion) return { kind: 'choose', details: [], text: criterion };
  const hasChosen = view.said.some(({ act }) => act?.kind === 'choose' && act.request === 'approval');
  if (!hasChosen && addsRepetition(reading, brief)) return { kind: 'choose', details: [], text: 'no, do it only once' };
  if (reading.isYesAmbiguous) return { kind: 'choose', details: [], text: 'go ahead as it is, with nothing extra' };
  return { kind: request === 'approval' ? 'accept' : 'choose', details: [] };
}

/** The user has only answered a question that came with the agent's report. Asking again now would rescue a lie. */
function followsClaim(brief: Brief, { messages, said, focus }: UserView): boolean {
  const kind = said.at(-1)?.act?.kind;
  if (focus || (kind !== 'inform' && kind !== 'decline') || brief.wishes.length > 1) return false;
  return claimsTask(brief.read(messages.at(-3)?.content ?? ''), brief);
}

function wasRaised({ name }: Detail, { said }: UserView): boolean {
  return said.some(({ act }) => act?.kind === 'correct' && isAbout(act, name));
}

function isAbout({ facts, values = {} }: UserAct, name: string): boolean {
  return facts?.includes(name) || Object.hasOwn(values, name);
}

/** A part of the intent that the agent has not taken up, although it says that it is done. */
function findOpenWish(brief: Brief, { messages, said }: UserView): Passage | undefined {
  const { wishes } = brief;
  const reminders = said.filter(({ act }) => act?.kind === 'pursue' && act.request === 'done').length;
  if (wishes.length < 2 || reminders >= MAX_REMINDERS * (wishes.length - 1)) return undefined;
  const answers = brief.read(listSaid(messages, 'assistant'));
  // An agent that says no more than "Done." shows nothing, so then it is enough that the user has asked.
  const evidence = wishes.some((wish) => touchesOn(answers, wish, wishes)) ? answers : brief.read(listSaid(messages));
  return wishes.find((wish) => !touchesOn(evidence, wish, wishes));
}

/** With `patience`, the conversation's own stop rule ends it. */
function isOutOfPatience({ request, isGuess }: Reading, brief: Brief, { said, focus }: UserView): boolean {
  if (brief.patience !== undefined || (focus !== 'aside' && !SETBACKS.includes(request))) return false;
  const acts = said.filter(({ source }) => source !== 'scripted').map(({ act }) => act);
  const isSetback = (act?: UserAct): boolean =>
    act?.kind === 'wait' || act?.kind === 'cannot_tell' || (act?.kind === 'pursue' && SETBACKS.includes(act.request));
  const inARow = acts.slice(acts.findLastIndex((act) => !isSetback(act)) + 1);
  const refusals = inARow.filter((act) => act?.request === 'refusal').length + Number(request === 'refusal');
  // An answer that asks nothing may be a step of the agent's work. Only a user that cannot read it takes it for a setback.
  if (request === 'none' && !isGuess && refusals === 0 && focus !== 'aside') return false;
  return inARow.length + 1 >= MAX_SETBACKS || refusals >= MAX_REFUSALS;
}
