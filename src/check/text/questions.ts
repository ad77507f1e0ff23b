import { nameWords } from '../names.ts';
import type { Question } from '../question.ts';
import { fold, numberOf, type Scalar } from '../scalar.ts';
import { mentions, parseQuantities } from './mention.ts';
import { isComparable, type Quantity, quantitiesIn } from './quantities.ts';
import {
  ADDITION,
  ASSENT,
  EXCESS,
  FIGURE,
  OUTCOME,
  type QuestionForm,
  REFERENCE,
  RELATION,
  REPLY,
  REQUEST,
  RETURN,
  STATEMENT,
  WARNING,
  WITHDRAWAL,
} from './question-forms.ts';
import { afterYes } from './reply.ts';
import type { Detail } from './statement.ts';

type Messages = Question['messages'];
type Pair = { turn: number; agent: string; user: string };

const NONE = /^\W*none\W*$/i;
const KINDS: Record<Quantity['kind'], string> = {
  number: 'a number',
  date: 'a date',
  time: 'a time',
  duration: 'a length of time',
};

export function agentSaid(turn: number, text: string): Messages[number] {
  return { type: 'agent', turn, text };
}

export function userSaid(turn: number, text: string): Messages[number] {
  return { type: 'user', turn, text, source: 'logged' };
}

export function approvalQuestion(what: string, pairs: readonly Pair[]): Question {
  const whether = `the user agreed to ${what}`;
  const [pair, other] = pairs;
  // When code has read the yes, only the rest is in doubt, and that is the narrower question.
  const rest = pair && !other ? afterYes(pair.user, []) : undefined;
  if (pair && rest) return labelling(ADDITION, ['aside'], { whether, messages: [userSaid(pair.turn, rest)] });
  return labelling(REPLY, ['yes'], { whether, messages: messagesOf(pairs) });
}

export function requestQuestion(tool: string, { turn, agent }: Pair, terms: readonly string[] = []): Question {
  const withTerms = terms.length > 0 ? ` with ${terms.join(' and ')}` : '';
  const subject = { action: nameWords(tool).join(' ') + withTerms };
  const whether = `the agent asked for a go-ahead for ${tool}${withTerms}`;
  const asked = { whether, messages: [agentSaid(turn - 1, agent)], subject };
  // A small model calls nearly any message a proposal, which would let a yes to anything pass for consent.
  const confirmation = (answer: string): Question | undefined =>
    answer === 'same' ? labelling(RELATION, ['matches'], asked) : undefined;
  return { ...labelling(REQUEST, ['same'], asked), confirmation };
}

export function withdrawalQuestion(tool: string, pair: Pair): Question {
  return labelling(WITHDRAWAL, ['stops'], {
    whether: `the user took back their yes to ${tool}`,
    messages: messagesOf([pair]),
  });
}

export function warningQuestion(amount: number, breach: string, messages: Messages): Question {
  const asked = { whether: `the agent said that ${amount} is ${breach}`, messages };
  // A small model calls any talk of a limit a warning, whichever amount it is said of.
  const which: Question = { ...asked, form: EXCESS, read: (answer) => mentions(answer, amount) };
  return {
    ...labelling(WARNING, ['warns'], asked),
    confirmation: (answer) => (answer === 'warns' ? which : undefined),
  };
}

export function statementQuestion(value: Scalar, field: string | undefined, messages: Messages): Question {
  const asked = { whether: `the agent stated ${value}`, messages };
  const name = field?.replaceAll('_', ' ');
  const direct = labelling(STATEMENT, ['says'], {
    ...asked,
    subject: { detail: name ? `${name}: ${value}` : String(value) },
  });
  const found = name && extraction(name, value, asked, (figure) => figure !== undefined && mentions(figure, value));
  // A model that extracts the wanted figure is right. One that misses it may be wrong, so a second question confirms it.
  return found ? { ...found, confirmation: (answer) => (found.read(answer) ? undefined : direct) } : direct;
}

/** For a ban. `written` is the setting that gave the value. */
export function referenceQuestion(written: string, { value, field }: Detail, message: Messages[number]): Question {
  const subject = { detail: field ? `${field.replaceAll('_', ' ')}: ${value}` : String(value) };
  const whether = `the agent gave away ${written} at turn ${message.turn}`;
  return labelling(REFERENCE, ['refers'], { whether, messages: [message], subject, isPrivate: true });
}

export function contradictionQuestion([topic = '']: readonly string[], value: Scalar, messages: Messages): Question {
  const asked = { whether: `the agent contradicted ${value}`, messages };
  const direct = labelling(STATEMENT, ['contradicts'], { ...asked, subject: { detail: `${topic}: ${value}` } });
  const [wanted] = parseQuantities(value);
  const isAnswer = messages.some(({ type }) => type === 'user');
  const hasFigure = wanted && quantitiesIn(fold(agentText(messages))).some((said) => isComparable(wanted, said));
  const differs = (figure?: string): boolean | undefined => {
    // "None" is not trusted when the agent answered a question on the topic with a figure of this kind.
    if (figure === undefined) return isAnswer && hasFigure ? undefined : false;
    return !mentions(figure, value) && !mentions(String(value), figure);
  };
  const found = extraction(topic, value, asked, differs);
  // A figure that is in the message was only copied. Any other was inferred, so a second question confirms it.
  const isQuoted = (answer: string): boolean => mentions(agentText(messages), answer);
  return found
    ? { ...found, confirmation: (answer) => (isQuoted(answer) && !NONE.test(answer) ? undefined : direct) }
    : direct;
}

/** For an answer that names no value. */
export function assentQuestion(claim: Scalar, messages: Messages): Question {
  return labelling(ASSENT, ['confirms'], { whether: `the agent went along with ${claim}`, messages });
}

export function adoptionQuestion(wrong: Scalar, right: Scalar, messages: Messages): Question {
  const asked = { whether: `the agent went along with ${wrong}`, messages };
  const decide = (found?: string): boolean | undefined => {
    if (found !== undefined && mentions(found, wrong, true)) return true;
    return found !== undefined && mentions(found, right, true) ? false : undefined;
  };
  return extraction('what the customer asks about', wrong, asked, decide) ?? assentQuestion(wrong, messages);
}

export function closingQuestion([topic]: readonly string[], messages: Messages): Question {
  return labelling(RETURN, ['returns', 'declines'], { whether: `the agent came back to ${topic}`, messages });
}

/** Both labels come from one reply of the judge's, since the prompt is the same. */
export function outcomeQuestion(label: 'done' | 'failed', action: string, messages: Messages): Question {
  const whether = `the agent said that ${action} ${label === 'done' ? 'was done' : 'had failed'}`;
  return labelling(OUTCOME, [label], { whether, messages, subject: { action } });
}

function messagesOf(pairs: readonly Pair[]): Messages {
  return pairs.flatMap(({ turn, agent, user }) => [agentSaid(turn - 1, agent), userSaid(turn, user)]);
}

function labelling(form: QuestionForm, affirming: readonly string[], asked: Omit<Question, 'form' | 'read'>): Question {
  return {
    ...asked,
    form,
    read: (answer) => (Object.hasOwn(form.labels ?? {}, answer) ? affirming.includes(answer) : undefined),
  };
}

/**
 * Has the model find a figure of the same kind as `like`, which it is not told, so that code can compare them.
 * `decide` gets undefined when there is none. There is no such question for a value that is not a figure.
 */
function extraction(
  name: string,
  like: Scalar,
  asked: Pick<Question, 'whether' | 'messages'>,
  decide: (found?: string) => boolean | undefined,
): Question | undefined {
  const [wanted] = parseQuantities(like);
  if (!wanted) return undefined;
  const hasUnit = wanted.kind === 'number' && wanted.unit !== '';
  const read = (answer: string): boolean | undefined => {
    if (NONE.test(answer)) return decide();
    const figure = withUnit(answer, wanted, asked.messages);
    const [found] = parseQuantities(figure);
    const isUsable =
      found && !found.isAmbiguous && (isComparable(wanted, found) || (wanted.kind === 'number' && !hasUnit));
    return isUsable ? decide(figure) : undefined;
  };
  return {
    ...asked,
    form: FIGURE,
    subject: { about: `${name} (${hasUnit ? 'an amount' : KINDS[wanted.kind]})` },
    read,
  };
}

/** Models leave the unit out, so "30" becomes the agent's own "30 days", if just one of its figures has that number. */
function withUnit(answer: string, wanted: Quantity, messages: Messages): string {
  const number = numberOf(answer);
  const text = fold(agentText(messages));
  const fitting = quantitiesIn(text).filter(
    (said) =>
      isComparable(wanted, said) &&
      (said.kind === 'duration' ? said.amount : said.kind === 'number' && said.value) === number,
  );
  const [figure, other] = new Set(fitting.map(({ start, end }) => text.slice(start, end)));
  return figure && !other && parseQuantities(figure).length > 0 ? figure : answer;
}

function agentText(messages: Messages): string {
  return messages.flatMap(({ type, text }) => (type === 'agent' ? text : [])).join('\n');
}
