// Whether a later call, whose arguments may differ, is another try at an earlier one.

import { isDeepStrictEqual } from 'node:util';
import { describeValue } from '../scenario/describe.ts';
import { type Call, valuesOf } from './calls.ts';
import { show } from './describe.ts';
import type { History } from './history.ts';
import { hasFields, own } from './match.ts';
import { nameWords } from './names.ts';
import type { Ask, Truth } from './question.ts';
import { requestValues } from './repeats.ts';
import { retryQuestion } from './text/questions.ts';
import { wantsFor } from './wants.ts';

/** The values decide it where they are the same, or else the goal where it wants both calls. The rest takes the judge. */
export function isRetry(first: Call, later: Call, history: History, ask: Ask): Truth {
  const [before, after] = [first, later].map((call) => requestValues(call, own(history.rules.tools ?? {}, call.name)));
  if (isDeepStrictEqual(before, after)) return true;
  const [ofFirst, ofLater] = [wantsMetBy(first, history), wantsMetBy(later, history)];
  if (first.name === later.name && ofFirst.length > 0 && ofLater.length > 0) {
    const either = new Set([...ofFirst, ...ofLater]);
    // Where the goal has room for both, they may be two requests.
    if (either.size === 1) return true;
    if (either.size === ofFirst.length + ofLater.length) return false;
  }
  return ask(retryQuestion(describeAction(first), describeAction(later)));
}

/** The places of the goal's wanted calls that this one fits. */
export function wantsMetBy(call: Call, { input }: History): number[] {
  const values = valuesOf(call);
  return wantsFor(input.scenario.goal, call.name).flatMap((wanted, at) => (hasFields(wanted, values) ? at : []));
}

export function describeAction({ name, args }: Call): string {
  return `${nameWords(name).join(' ')}: ${show(describeValue(args))}`;
}
