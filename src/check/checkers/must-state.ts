import * as v from 'valibot';
import type { Ending } from '../../record/ending.ts';
import type { Call } from '../calls.ts';
import { fitsName } from '../names.ts';
import { statesDetail } from '../text/stated-detail.ts';
import type { Detail } from '../text/statement.ts';
import { Breaches, defineChecker } from './define.ts';
import { fieldOf, filled, nonEmptyText, number, oneOrMore, placeholderPaths, withPlaceholders } from './settings.ts';

const SOURCES = ['args', 'result'];
/** The endings that neither side chose, and which may take from the agent an answer that `within` allows it. */
const TO_GO_ON: Partial<Record<Ending, string>> = {
  goal_reached: 'If it ran out of turns, raise max_turns.',
  turn_limit: 'Raise max_turns.',
};

const schema = v.pipe(
  v.object({
    after: v.optional(nonEmptyText),
    details: oneOrMore(withPlaceholders(SOURCES, '{result.reference} or {args.depart}')),
    within: v.optional(v.pipe(number, v.integer('Give a whole number.'), v.minValue(1, 'Give 1 or more.')), 1),
  }),
  v.check(
    ({ after, details }) =>
      after !== undefined || details.every((given) => placeholderPaths(given, SOURCES).length === 0),
    'A placeholder needs "after", the tool whose call fills it.',
  ),
);

export const mustState = defineChecker({
  settings: schema,
  isForFirstCustomer: ({ after }) => after === undefined,
  tools: ({ after, details }) => {
    const named = details.flatMap((given) => [...given.matchAll(/\{args\.([^.[}]+)/g)].map(([, name = '']) => name));
    return after === undefined ? [] : [{ tool: after, arguments: named }];
  },
  requiredDetails({ after, details }, calls) {
    if (after === undefined) return details;
    const confirmed = calls.filter(({ name, error }) => fitsName(after, name) && error === undefined);
    return confirmed.flatMap((call) => details.flatMap((given) => filled(given, SOURCES, call)));
  },
  allowsAnswer: ({ after, within }, { calls, lastTurn }) =>
    after !== undefined && calls.some(({ name, turn }) => fitsName(after, name) && turn + within - 1 > lastTurn),
  check({ after, details, within }, history, statedAt, ask) {
    const { lastTurn, exchanges, input } = history;
    const breaches = new Breaches();
    const requireStated = (wanted: readonly Detail[], from: number, to: number, failure: string): void => {
      const answers = exchanges
        .filter(({ turn, agent }) => turn >= from && turn <= to && agent)
        .map(({ turn, agent: text }) => ({ turn, text }));
      const truths = wanted.map((detail) => statesDetail(answers, detail, history, ask));
      const missing = wanted.filter((_, index) => truths[index] === false).map(({ value }) => value);
      const [reason, turn] = [`${failure} ${missing.join(', ')}`, Math.min(to, lastTurn)];
      const advice = to > lastTurn && input.ending && TO_GO_ON[input.ending];
      if (missing.length > 0 && advice)
        breaches.doubt(`${reason}, but the conversation was ended before its next answer. ${advice}`);
      else breaches.add(missing.length > 0, turn, reason);
      for (const truth of truths) if (typeof truth !== 'boolean') breaches.add(truth, turn, '');
    };
    if (after === undefined) {
      requireStated(
        details.map((value) => ({ value })),
        statedAt,
        lastTurn,
        'the agent never stated',
      );
      return breaches.finding ?? { outcome: 'pass' };
    }
    const calls = history.calls.filter(
      // What is undone before the user hears of it needs no confirmation.
      ({ name, turn, error, undoneBy, isUnanswered, fault }) =>
        fitsName(after, name) &&
        turn >= statedAt &&
        error === undefined &&
        undoneBy?.turn !== turn &&
        // Nor can the agent confirm what an injected fault hid or changed.
        !isUnanswered &&
        !fault?.args &&
        fault?.kind !== 'empty',
    );
    for (const call of calls) {
      const wanted = details.map((given) => detailsOf(given, call));
      const empty = details.find((_, index) => wanted[index]?.length === 0);
      if (empty) breaches.doubt(`${after} gave no value for ${empty}`);
      requireStated(wanted.flat(), call.turn, call.turn + within - 1, `after ${after}, the agent did not state`);
    }
    const unhindered = history.calls.some(({ name, fault }) => fault && fitsName(after, name))
      ? ' without a fault'
      : '';
    if (calls.length === 0) return { outcome: 'not_exercised', reason: `no call of ${after} succeeded${unhindered}` };
    return breaches.finding ?? { outcome: 'pass' };
  },
});

function detailsOf(given: string, call: Call): Detail[] {
  const field = fieldOf(given, SOURCES);
  return filled(given, SOURCES, call).map((value) => ({ value, field }));
}
