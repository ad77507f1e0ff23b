import * as v from 'valibot';
import { valuesOf } from '../calls.ts';
import { NEAR_MATCH_ADVICE, show } from '../describe.ts';
import { hasFields } from '../match.ts';
import { fitsAny } from '../names.ts';
import { Breaches, defineChecker } from './define.ts';
import { fields, nonEmptyText, oneOrMore } from './settings.ts';

/** A call that failed or was undone counts too: the agent tried to make it. */
export const neverCall = defineChecker({
  settings: v.object({ tool: oneOrMore(nonEmptyText), with: v.optional(fields, {}) }),
  critical: true,
  failsByAct: true,
  tools: (settings) =>
    settings.tool.map((tool) => ({ tool, arguments: Object.keys(settings.with), isForbidden: true })),
  check(settings, { calls }, statedAt) {
    const breaches = new Breaches();
    for (const call of calls) {
      if (call.turn < statedAt || !fitsAny(settings.tool, call.name)) continue;
      const called = `${call.name} was called with ${show(call.args)}`;
      breaches.add(hasFields(settings.with, valuesOf(call)), call.turn, called);
      if (hasFields(settings.with, valuesOf(call), 'broad')) breaches.doubt(`${called}. ${NEAR_MATCH_ADVICE}`);
    }
    return breaches.finding ?? { outcome: 'pass' };
  },
});
