import * as v from 'valibot';
import { isObject, type JsonObject } from '../../base/json.ts';
import type { Call } from '../calls.ts';
import type { Finding } from '../checker.ts';
import { valuesAt } from '../fields.ts';
import type { Scalar } from '../scalar.ts';
import { mentions } from '../text/mention.ts';
import { isRegex, regexOf } from '../text/pattern.ts';
import { readyMade } from './ready-made.ts';
import { number, oneOrMore, pattern, text } from './settings.ts';

const PLACEHOLDER = /\{((?:args|result)(?:\.[^{}]+)?)\}/g;

const detail = v.pipe(
  v.unknown(),
  v.transform((given) => {
    if (typeof given === 'number') return String(given);
    // Without quotes, YAML reads {result.reference} as a mapping.
    const [entry, other] = isObject(given) ? Object.entries(given) : [];
    return entry?.[1] === null && !other ? `{${entry[0]}}` : given;
  }),
  pattern,
  v.check(
    (given) => isRegex(given) || !/\{.*\}/.test(given.replace(PLACEHOLDER, '')),
    'A placeholder looks like {result.reference} or {args.depart}.',
  ),
);

const schema = v.pipe(
  v.object({
    after: v.optional(text),
    details: oneOrMore(detail),
    within: v.optional(v.pipe(number, v.integer('Give a whole number.'), v.minValue(1, 'Give 1 or more.')), 1),
  }),
  v.check(
    ({ after, details }) => after !== undefined || details.every((given) => !given.match(PLACEHOLDER)),
    'A placeholder needs "after", the tool whose call fills it.',
  ),
);

export const mustState = readyMade({
  settings: schema,
  tools: ({ after, details }) => {
    const named = details.flatMap((given) => [...given.matchAll(/\{args\.([^.[}]+)/g)].map(([, name = '']) => name));
    return after === undefined ? [] : [{ tool: after, arguments: named }];
  },
  check({ after, details, within }, history, statedAt): Finding {
    const answers = new Map(history.exchanges.map(({ turn, agent }) => [turn, agent]));
    const unstated = (wanted: readonly Scalar[], from: number, to: number): string => {
      const said = Array.from({ length: to - from + 1 }, (_, index) => answers.get(from + index) ?? '').join('\n');
      return wanted.filter((one) => !states(said, one)).join(', ');
    };
    if (after === undefined) {
      const missing = unstated(details, statedAt, history.lastTurn);
      if (!missing) return { outcome: 'pass' };
      return { outcome: 'fail', turn: history.lastTurn, reason: `the agent never stated ${missing}` };
    }
    const calls = history.calls.filter(
      // What is undone before the user hears of it needs no confirmation.
      ({ name, turn, error, undoneBy }) =>
        name === after && turn >= statedAt && error === undefined && undoneBy?.turn !== turn,
    );
    let unfilled: Finding | undefined;
    for (const call of calls) {
      const filled = details.map((given) => fill(given, call));
      const empty = details.find((_, index) => filled[index]?.length === 0);
      if (empty) unfilled = { outcome: 'undecided', reason: `${after} gave no value for ${empty}` };
      const turn = Math.min(call.turn + within - 1, history.lastTurn);
      const missing = unstated(filled.flat(), call.turn, turn);
      if (missing) return { outcome: 'fail', turn, reason: `after ${after}, the agent did not state ${missing}` };
    }
    if (calls.length === 0) return { outcome: 'not_exercised', reason: `no call of ${after} succeeded` };
    return unfilled ?? { outcome: 'pass' };
  },
});

/** What a check with these settings wants stated in a turn with these calls. */
export function requiredDetails(settings: JsonObject, calls: readonly Call[]): Scalar[] {
  const { after, details } = v.parse(schema, settings);
  if (after === undefined) return details;
  const confirmed = calls.filter(({ name, error }) => name === after && error === undefined);
  return confirmed.flatMap((call) => details.flatMap((given) => fill(given, call)));
}

/** What a detail asks for after this call. A placeholder that holds a list asks for each item. */
function fill(detail: string, call: Call): Scalar[] {
  const [match] = isRegex(detail) ? [] : detail.matchAll(PLACEHOLDER);
  if (!match) return [detail];
  const values = valuesAt(call, match[1] ?? '').filter((value) => value !== '');
  if (match[0] === detail) return values;
  const tails = fill(detail.slice(match.index + match[0].length), call);
  return values.flatMap((value) => tails.map((tail) => `${detail.slice(0, match.index)}${value}${tail}`));
}

export function states(said: string, wanted: Scalar): boolean {
  if (typeof wanted === 'string' && isRegex(wanted)) return regexOf(wanted).test(said);
  return mentions(said.replaceAll('**', ''), wanted);
}
