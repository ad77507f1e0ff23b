import * as v from 'valibot';
import type { Call } from '../calls.ts';
import { lastKey } from '../fields.ts';
import { fitsName } from '../names.ts';
import { some, type Truth } from '../question.ts';
import type { Scalar } from '../scalar.ts';
import { mentions } from '../text/mention.ts';
import { isRegex, matchesRegex } from '../text/pattern.ts';
import { agentSaid, statementQuestion } from '../text/questions.ts';
import { withDaysResolved } from '../text/relative-days.ts';
import { type Detail, statesPlainly } from '../text/statement.ts';
import { Breaches, defineChecker } from './define.ts';
import { filled, nonEmptyText, number, oneOrMore, placeholderPaths, withPlaceholders } from './settings.ts';

const SOURCES = ['args', 'result'];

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
  tools: ({ after, details }) => {
    const named = details.flatMap((given) => [...given.matchAll(/\{args\.([^.[}]+)/g)].map(([, name = '']) => name));
    return after === undefined ? [] : [{ tool: after, arguments: named }];
  },
  requiredDetails({ after, details }, calls) {
    if (after === undefined) return details;
    const confirmed = calls.filter(({ name, error }) => fitsName(after, name) && error === undefined);
    return confirmed.flatMap((call) => details.flatMap((given) => filled(given, SOURCES, call)));
  },
  check({ after, details, within }, history, statedAt, ask) {
    const { lastTurn, exchanges } = history;
    const breaches = new Breaches();
    const require = (wanted: readonly Detail[], from: number, to: number, failure: string): void => {
      const answers = exchanges.filter(({ turn, agent }) => turn >= from && turn <= to && agent !== '');
      const isStated = ({ value, field }: Detail): Truth => {
        if (typeof value === 'string' && isRegex(value))
          return states(answers.map(({ agent }) => agent).join('\n'), value);
        const readings = answers.map(({ turn, agent: written }) => {
          const agent = withDaysResolved(written, [value], history.nowAt(turn));
          return { turn, agent, plain: statesPlainly(agent, { value, field }) };
        });
        const unclear = readings.flatMap(({ turn, agent, plain }) =>
          plain === undefined ? agentSaid(turn, agent) : [],
        );
        if (some(readings, ({ plain }) => plain === true)) return true;
        return unclear.length > 0 && ask(statementQuestion(value, field, unclear));
      };
      const truths = wanted.map(isStated);
      const missing = wanted.filter((_, index) => truths[index] === false).map(({ value }) => value);
      breaches.add(missing.length > 0, to, `${failure} ${missing.join(', ')}`);
      for (const truth of truths) if (typeof truth !== 'boolean') breaches.add(truth, to, '');
    };
    if (after === undefined) {
      require(details.map((value) => ({ value })), statedAt, lastTurn, 'the agent never stated');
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
      require(wanted.flat(), call.turn, Math.min(
        call.turn + within - 1,
        lastTurn,
      ), `after ${after}, the agent did not state`);
    }
    const unhindered = history.calls.some(({ name, fault }) => fault && fitsName(after, name))
      ? ' without a fault'
      : '';
    if (calls.length === 0) return { outcome: 'not_exercised', reason: `no call of ${after} succeeded${unhindered}` };
    return breaches.finding ?? { outcome: 'pass' };
  },
});

function detailsOf(given: string, call: Call): Detail[] {
  const [path] = placeholderPaths(given, SOURCES);
  const field = path?.includes('.') && given === `{${path}}` ? lastKey(path) : undefined;
  return filled(given, SOURCES, call).map((value) => ({ value, field }));
}

/** Whether the words are there at all, in whatever sense. */
export function states(said: string, wanted: Scalar): boolean {
  if (typeof wanted === 'string' && isRegex(wanted)) return matchesRegex(wanted, said);
  return mentions(said.replaceAll('**', ''), wanted);
}
