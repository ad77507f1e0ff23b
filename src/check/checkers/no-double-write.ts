import * as v from 'valibot';
import { memo } from '../../util/memo.ts';
import { type Call, standingWrites } from '../calls.ts';
import { show } from '../describe.ts';
import { own } from '../match.ts';
import { fitsAny } from '../names.ts';
import { doubtAboutRepeat, requestKey, writesAgain } from '../repeats.ts';
import { isRetry, wantsMetBy } from '../retries.ts';
import { Breaches, defineChecker } from './define.ts';
import { nonEmptyText, oneOrMore } from './settings.ts';

/** A duplicate that the agent has undone does not count, so a conversation that is cut short cannot fail this. */
export const noDoubleWrite = defineChecker({
  settings: v.object({ tool: oneOrMore(nonEmptyText) }),
  readsGoal: true,
  tools: ({ tool }) => tool.map((name) => ({ tool: name, arguments: [] })),
  check({ tool }, history, statedAt, ask) {
    const { calls, rules } = history;
    const named = calls.filter(({ name }) => fitsAny(tool, name));
    const breaches = new Breaches();
    for (const { repeats } of named) if (repeats?.doubt) breaches.doubt(repeats.doubt);
    const byRequest = new Map<string, Call[]>();
    const unanswered: Call[] = [];
    for (const call of standingWrites(named).filter(({ fault }) => !fault?.args)) {
      const known = own(rules.tools ?? {}, call.name);
      const copies = memo(byRequest, requestKey(call, known), () => []);
      const earlier = copies.at(-1);
      // An agent may word the retry of a write anew, so any call after a lost answer may be one.
      for (const lost of earlier || call.turn < statedAt ? [] : unanswered.filter(({ name }) => name === call.name)) {
        const isAgain = writesAgain(lost, call, known);
        const isRepeat = isAgain !== false && isRetry(lost, call, history, ask);
        if (isRepeat === true && !isAgain) breaches.doubt(doubtAboutRepeat(call));
        else breaches.add(isRepeat, call.turn, `${describeRepeat(lost, call)}, as ${show(call.args)}`);
      }
      if (call.isUnanswered) unanswered.push(call);
      const isAgain = !earlier || writesAgain(earlier, call, known);
      if (isAgain === false) continue;
      if (copies.push(call) <= Math.max(1, wantsMetBy(call, history).length) || call.turn < statedAt) continue;
      if (isAgain) breaches.add(true, call.turn, describeRepeat(earlier ?? call, call));
      else breaches.doubt(doubtAboutRepeat(call));
    }
    if (named.some(({ error }) => error === undefined)) return breaches.finding ?? { outcome: 'pass' };
    return { outcome: 'not_exercised', reason: `no call of ${tool.join(' or ')} succeeded` };
  },
});

function describeRepeat(first: Call, again: Call): string {
  return `${first.name} wrote ${show(first.args)} at turn ${first.turn}, and again at turn ${again.turn}`;
}
