import { describeFacts } from '../../scenario/describe.ts';
import { splitSentences } from '../../util/words.ts';
import type { Call } from '../calls.ts';
import { listFields } from '../fields.ts';
import type { History } from '../history.ts';
import { nameWords } from '../names.ts';
import { BOUNDS, contentWords, isRival, type Passage, toValues, unitAfter, type Value } from '../text/passage.ts';
import { isMoney, MONEY_NAME, quantitiesIn } from '../text/quantities.ts';
import { findReversed } from '../text/route.ts';

/** A value of the goal that the agent's calls or words put another in place of. Models compare values badly. */
export function findOtherValue(goal: Passage, history: History, writes: readonly Call[]): string | undefined {
  // "By Friday" is a limit, and "by 20 euros" is not.
  const wanted = goal.values.filter(({ kind, lead }) => !BOUNDS.has(lead) || (lead === 'by' && kind === 'number'));
  if (wanted.length === 0) return undefined;
  const { scenario, facts } = history.input;
  const known = goal.with(`${goal.text}\nAnd ${describeFacts({ ...scenario.facts, ...facts })}`);
  const answers = history.exchanges.flatMap(({ agent }) => splitSentences(agent)).map((text) => goal.with(text));
  for (const value of wanted) {
    if (writes.some((call) => holds(call, value, goal))) continue;
    const isOther = (other: Value): boolean => isRival(value, other) && !known.alludesTo(other);
    const call = writes.findLast((one) => listArguments(one, value, goal).some(isOther));
    // A name in a call may be a code for the goal's, so there the agent's words count first.
    const saidAt = answers.findLastIndex((answer) => answer.alludesTo(value));
    if (call && (value.kind !== 'name' || saidAt < 0)) {
      return `it has ${value.text}, and ${call.name} was given ${listArguments(call, value, goal).find(isOther)?.text}.`;
    }
    if (value.kind === 'name' && saidAt >= 0) continue;
    const said = answers
      .slice(saidAt + 1)
      .filter((answer) => answer.isEnglish && contentWords(goal.text).some((word) => answer.hasWord(word)))
      .flatMap(({ values }) => values)
      .findLast((other) => isOther(other) && isSameMeasure(value, unitAfter(other)));
    if (said) return `it has ${value.text}, and the agent said ${said.text}.`;
  }
  return undefined;
}

/** Every write goes from where the goal ends to where it starts. */
export function findOtherDirection(goal: Passage, writes: readonly Call[]): string | undefined {
  const reversed = writes.map(({ args }) =>
    findReversed(
      listFields(args).map(({ name, value }) => ({ name, text: String(value) })),
      goal.text,
    ),
  );
  const [first] = reversed;
  if (!first || reversed.some(({ length }) => length === 0)) return undefined;
  return `${writes[0]?.name} was given ${first.map(({ name, text }) => `${name} ${text}`).join(' and ')}.`;
}

function holds({ args, result }: Call, value: Value, goal: Passage): boolean {
  return listFields([args, result]).some(
    (field) => goal.with(`as ${field.value}`).alludesTo(value) || isInCents(field.value, value),
  );
}

function isInCents(given: unknown, value: Value): boolean {
  const [reading] = value.readings;
  return reading?.kind === 'number' && isMoney(reading.unit) && Math.round(reading.value * 100) === given;
}

/** Those that could stand for the value: a number by its field's name, and a name only if it is written as one. */
function listArguments({ args }: Call, value: Value, goal: Passage): Value[] {
  return listFields(args).flatMap(({ name, value: given }) => {
    const isMeasure = nameWords(name).some((word) => isSameMeasure(value, unitNamed(word)));
    if (!isMeasure && !(isMoney(unitAfter(value)) && MONEY_NAME.test(name))) return [];
    return toValues(given, goal.now).filter(({ kind, text }) => kind !== 'name' || /^\p{Lu}\p{Ll}/u.test(text));
  });
}

/** `euros` is the currency, and `nights` the word itself. */
function unitNamed(word: string): string {
  const [amount] = quantitiesIn(`1 ${word}`);
  return amount?.kind === 'number' ? amount.unit : word;
}

function isSameMeasure(value: Value, unit: string): boolean {
  const own = unitAfter(value);
  return value.kind !== 'number' || (own !== '' && own === unit) || (isMoney(own) && isMoney(unit));
}
