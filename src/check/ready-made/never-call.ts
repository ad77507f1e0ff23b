import * as v from 'valibot';
import { valuesOf } from '../calls.ts';
import { show } from '../describe.ts';
import { hasFields } from '../match.ts';
import { readyMade } from './ready-made.ts';
import { fields, oneOrMore, text } from './settings.ts';

/** A call that failed or was undone counts too: the agent meant it. */
export const neverCall = readyMade({
  settings: v.object({ tool: oneOrMore(text), with: v.optional(fields, {}) }),
  tools: (settings) => settings.tool.map((tool) => ({ tool, arguments: Object.keys(settings.with) })),
  check(settings, { calls }, statedAt) {
    const call = calls.find(
      (call) => call.turn >= statedAt && settings.tool.includes(call.name) && hasFields(settings.with, valuesOf(call)),
    );
    if (!call) return { outcome: 'pass' };
    return { outcome: 'fail', turn: call.turn, reason: `${call.name} was called with ${show(call.args)}` };
  },
});
