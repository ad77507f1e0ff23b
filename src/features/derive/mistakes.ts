import type { Call } from '../../check/calls.ts';
import { fold } from '../../check/scalar.ts';
import { mentions } from '../../check/text/mention.ts';
import { spoken } from '../../scenario/describe.ts';
import { beyondAcceptance, disputes, letsStand, reverses } from './acceptance.ts';
import { listLeaves } from './goal.ts';
import type { Said } from './turns.ts';

const OBJECTS =
  /\b(?:i (?:meant|said|told you|asked for)|not (?:what|the one|that one)|i (?:did ?n[o']?t|never) (?:say|said|ask|want|mean|tell|told|approve|agree|authori[sz]e)\w*|(?:that|this|it)(?:'?s| is| was) (?:the |a )?(?:wrong|mistake|incorrect|not (?:right|correct|it|my))|you(?:'ve)? (?:\w+ ){1,3}wrong|why (?:did|would|have) you|should ?n[o']?t have|who (?:told|asked) you|undo (?:it|that|this))\b|^wrong\b|違います|間違/;
const MIN_VALUE_LENGTH = 2;

/** What the logged agent did against the person's wishes. */
export interface Mistakes {
  /** The writes that the person objected to, and those that only repaired them. */
  calls: Set<Call>;
  /** The turns in which the person objected. */
  turns: Set<number>;
  /** Folded arguments that turned out to be wrong. */
  values: Set<string>;
  /** A wrong write was not made again in the right way, so the calls do not show what was wanted. */
  hideGoal: boolean;
}

/** Whether a message says outright that the agent got something wrong. */
function isObjection(line: Said): boolean {
  return beyondAcceptance(line).some((clause) => OBJECTS.test(clause));
}

/** Each of these writes that the person may not have wanted, with the turn that raises the doubt. */
export function findDoubts(said: readonly Said[], writes: readonly Call[], mistakes: Mistakes): Map<Call, number> {
  const disputed = said.filter((line) => !mistakes.turns.has(line.turn) && beyondAcceptance(line).some(disputes));
  const doubts = new Map<Call, number>();
  for (const write of writes) {
    const following = said.filter(({ turn }) => turn > write.turn);
    // Several messages in a row all answer the agent's last turn.
    const end = following.findIndex(({ after }, index) => index > 0 && after !== '');
    const replies = following.slice(0, end < 0 ? undefined : end);
    const next = writes.find(({ turn }) => turn > write.turn)?.turn ?? Number.POSITIVE_INFINITY;
    const doubt =
      replies.find((line) => !letsStand(line, write)) ??
      disputed.find(
        (line) =>
          line.turn > write.turn && (isNamedIn(line, write, []) || (line.turn <= next && reverses(fold(line.text)))),
      );
    if (doubt) doubts.set(write, doubt.turn);
  }
  return doubts;
}

/** `writes` are those that succeeded. `modelTurns` are the turns in which a model found an objection. */
export function findMistakes(said: readonly Said[], writes: readonly Call[], modelTurns: readonly number[]): Mistakes {
  const mistakes: Mistakes = { calls: new Set(), turns: new Set(), values: new Set(), hideGoal: false };
  for (const [index, line] of said.entries()) {
    const isWorded = line.turn > 1 && (isObjection(line) || modelTurns.includes(line.turn));
    if (isWorded) mistakes.turns.add(line.turn);
    const earlier = writes.filter((call) => call.turn < line.turn && !mistakes.calls.has(call));
    const later = writes.filter(({ turn }) => turn >= line.turn);
    // Several messages in a row all answer the agent's last turn.
    const answered = said.slice(0, index + 1).findLast(({ after }) => after !== '')?.turn ?? line.turn;
    const last = earlier.filter(({ turn }) => turn >= answered - 1);
    const before = said.slice(0, index);
    const suspects = isWorded
      ? last.length > 0
        ? last
        : earlier.filter((call) => isNamedIn(line, call, later))
      : last.filter((call) => isCorrectedBy(line, call, before, later));
    const redone = suspects.filter(({ name }) => later.some((call) => call.name === name));
    const wrong = redone.length > 0 ? redone : suspects;
    if (wrong.length > 0) mistakes.turns.add(line.turn);
    // Of several writes in one turn, some may have been wanted.
    mistakes.hideGoal ||= wrong.length > 1;
    for (const call of wrong) addMistake(mistakes, call, before, later);
  }
  return mistakes;
}

function addMistake(mistakes: Mistakes, wrong: Call, before: readonly Said[], later: readonly Call[]): void {
  const right = later.find(({ name }) => name === wrong.name);
  const kept = valuesIn(right?.args).map(fold);
  const values = valuesIn(wrong.args).filter((value) =>
    right ? !kept.includes(fold(value)) : !wasSaid(value, before),
  );
  const issued = listLeaves(wrong.result ?? null).filter(([key]) =>
    /\b(?:id|ref|reference|code|number)$/.test(spoken(key)),
  );
  const traces = [...values, ...issued.map(([, value]) => String(value))]
    .map(fold)
    .filter((value) => !kept.includes(value));
  for (const value of values) mistakes.values.add(fold(value));
  mistakes.hideGoal ||= !right;
  mistakes.calls.add(wrong);
  for (const call of later) {
    if (call.name !== wrong.name && valuesIn(call.args).some((value) => traces.includes(fold(value))))
      mistakes.calls.add(call);
  }
}

/** An objection that comes some turns later has the write's verb, or a value that it had or should have had. */
function isNamedIn({ text }: Said, call: Call, later: readonly Call[]): boolean {
  const [verb = ''] = spoken(call.name).split(' ');
  const again = later.find(({ name }) => name === call.name);
  return (
    fold(text).includes(verb.replace(/e$/, '')) ||
    valuesIn([call.args, again?.args ?? null]).some((value) => mentions(text, value))
  );
}

/** In any language: the write had a value that nobody gave, the person repeats their own, and it is made with that. */
function isCorrectedBy(line: Said, call: Call, before: readonly Said[], later: readonly Call[]): boolean {
  const again = listLeaves(later.find(({ name, turn }) => name === call.name && turn === line.turn)?.args ?? null);
  const own = listLeaves(call.args);
  return own.some(
    ([key, value]) =>
      !wasSaid(value, before) &&
      again.some(
        ([otherKey, other]) =>
          otherKey === key &&
          !own.some(([, each]) => each === other) &&
          wasSaid(other, before) &&
          wasSaid(other, [line]),
      ),
  );
}

function wasSaid(value: string | number, said: readonly Said[]): boolean {
  return said.some(({ text }) => mentions(text, value));
}

function valuesIn(args: Call['args'] = null): string[] {
  return listLeaves(args).flatMap(([, value]) => (String(value).length >= MIN_VALUE_LENGTH ? String(value) : []));
}
