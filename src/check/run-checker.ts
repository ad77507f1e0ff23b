import { messageOf } from '../base/errors.ts';
import { isObject, type JsonObject } from '../base/json.ts';
import { suggest } from '../base/suggest.ts';
import type { Outcome } from '../record/verdict.ts';
import type { CheckerSpec } from '../scenario/scenario.ts';
import type { Checker, Finding } from './checker.ts';
import { show } from './describe.ts';
import type { History } from './history.ts';
import { own } from './match.ts';
import { READY_MADE } from './ready-made/catalogue.ts';
import { viewOf } from './view.ts';

const OUTCOMES: readonly Outcome[] = ['pass', 'fail', 'not_exercised', 'undecided'];

export function splitSpec(spec: CheckerSpec): { name: string; settings: JsonObject } {
  const { name, ...settings } = typeof spec === 'string' ? { name: spec } : spec;
  return { name, settings };
}

export function unknownChecker(name: string, checkers: Record<string, Checker>): string {
  return `There is no checker "${name}". ${suggest(name, [...Object.keys(checkers), ...Object.keys(READY_MADE)])}`;
}

/** Never throws. The project's own checker wins a name, so that a new ready-made one cannot change a suite. */
export function runChecker(spec: CheckerSpec, history: History, statedAt: number): Finding {
  const { name, settings } = splitSpec(spec);
  const checker = own(history.rules.checkers, name);
  try {
    if (checker) return findingOf(name, checker(viewOf(history, statedAt, settings)));
    const finding = own(READY_MADE, name)?.check(settings, history, statedAt);
    return finding ?? { outcome: 'undecided', reason: unknownChecker(name, history.rules.checkers) };
  } catch (error) {
    return { outcome: 'undecided', reason: `The checker ${name} threw: ${messageOf(error)}` };
  }
}

function findingOf(name: string, returned: unknown): Finding {
  if (typeof returned === 'boolean') return { outcome: returned ? 'pass' : 'fail' };
  if (returned instanceof Promise) {
    // Left alone, a rejection would end the whole run.
    returned.catch(() => {});
    return { outcome: 'undecided', reason: `The checker ${name} returned a promise, but must be synchronous.` };
  }
  const { outcome: given, reason, turn } = isObject(returned) ? returned : { outcome: returned };
  const outcome = OUTCOMES.find((known) => known === given);
  if (!outcome) {
    const choices = `true, false, one of ${OUTCOMES.join(', ')}, or { outcome, reason, turn }`;
    return { outcome: 'undecided', reason: `The checker ${name} returned ${show(returned)}. Return ${choices}.` };
  }
  return {
    outcome,
    ...(typeof reason === 'string' && { reason }),
    ...(typeof turn === 'number' && Number.isInteger(turn) && { turn }),
  };
}
