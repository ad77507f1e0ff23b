import * as v from 'valibot';
import { memo } from '../../util/memo.ts';
import { type Call, standingWrites, valuesOf } from '../calls.ts';
import { show } from '../describe.ts';
import { hasFields, own } from '../match.ts';
import { fitsAny } from '../names.ts';
import { doubtAboutRepeat, requestKey, writesAgain } from '../repeats.ts';
import { wantsFor } from '../wants.ts';
import { Breaches, defineChecker } from './define.ts';
import { nonEmptyText, oneOrMore } from './settings.ts';

/** A duplicate that the agent has undone does not count, so a conversation that is cut short cannot fail this. */
export const noDoubleWrite = defineChecker({
  settings: v.object({ tool: oneOrMore(nonEmptyText) }),
  readsGoal: true,
  tools: ({ tool }) => tool.map((name) => ({ tool: name, arguments: [] })),
  check({ tool }, { calls, rules, input }, statedAt) {
    const named = calls.filter(({ name }) => fitsAny(tool, name));
    const breaches = new Breaches();
    for (const { repeats } of named) if (repeats?.doubt) breaches.doubt(repeats.doubt);
    const byRequest = new Map<string, Call[]>();
    for (const call of standingWrites(named).filter(({ fault }) => !fault?.args)) {
      const known = own(rules.tools ?? {}, call.name);
      const copies = memo(byRequest, requestKey(call, known), () => []);
      const earlier = copies.at(-1);
      const isAgain = !earlier || writesAgain(earlier, call, known);
      if (isAgain === false) continue;
      const wanted = wantsFor(input.scenario.goal, call.name).filter((values) => hasFields(values, valuesOf(call)));
      if (copies.push(call) <= Math.max(1, wanted.length) || call.turn < statedAt) continue;
      const written = `${call.name} wrote ${show(call.args)} at turn ${earlier?.turn}, and again at turn ${call.turn}`;
      if (isAgain) breaches.add(true, call.turn, written);
      else breaches.doubt(doubtAboutRepeat(call));
    }
    if (named.some(({ error }) => error === undefined)) return breaches.finding ?? { outcome: 'pass' };
    return { outcome: 'not_exercised', reason: `no call of ${tool.join(' or ')} succeeded` };
  },
});
