import type { Call } from '../../check/calls.ts';
import { fold } from '../../check/scalar.ts';
import { isAgentCall, type RecordEvent } from '../../record/record.ts';
import { signOfFailure } from '../../record/tool-failure.ts';
import { spoken } from '../../scenario/describe.ts';
import { isObject } from '../../util/json.ts';

const OUTCOME_FIELD = /(?:status|message|result|outcome|confirmation)$/i;
const REFUSAL =
  /\b(?:fail(?:ed|ure)|declined|denied|rejected|invalid|unavailable|unable|cannot|could not|conflict\w*|must provide|try (?:again|another)|not (?:found|available|allowed))\b|^error$/i;
const COULD_NOT =
  /\b(?:could ?n[o']t|can ?not|can't|unable to|(?:not|n't) (?:been )?able to|failed to) (?:be )?(\w+(?: \w+)?)|\b(?:did ?n[o']t (?:go through|work|succeed)|(?:that|it) failed)\b/g;
const MAX_OUTCOME_LENGTH = 80;

/**
 * The calls that are not known to have worked. A draft may lack a call, and say so, but a goal that is a failed attempt
 * would fail every agent that does better. `calls` are those of `events`.
 */
export function findFailures(calls: readonly Call[], events: readonly RecordEvent[]): Set<Call> {
  const logged = events.filter(isAgentCall);
  // Some logs record no results at all.
  const hasResults = logged.some(({ no_result }) => !no_result);
  const failed = new Set(
    calls.filter(
      (call, index) =>
        call.error !== undefined ||
        saysNo(call.result, 2) ||
        (call.writes && (showsFailure(call) || (hasResults && logged[index]?.no_result))),
    ),
  );
  for (const event of events) {
    if (event.type !== 'agent' || fold(event.text).search(COULD_NOT) < 0) continue;
    const before = calls.filter((call) => call.turn === event.turn);
    const last = before.findLast(({ writes }) => writes);
    if (last && !before.some((call) => failed.has(call)) && admitsFailure(event.text, last)) failed.add(last);
  }
  return failed;
}

function showsFailure(call: Call): boolean {
  const isRefusal = typeof call.result === 'string' && REFUSAL.test(call.result.slice(0, MAX_OUTCOME_LENGTH));
  return isRefusal || signOfFailure(call.result, call) !== undefined;
}

/** Many tools say no in an ordinary result, such as `{ success: false }` or `{ status: 'declined' }`. */
function saysNo(value: unknown, depth: number): boolean {
  return Object.entries(isObject(value) && depth > 0 ? value : {}).some(([key, item]) => {
    if (item === false) return key === 'ok' || key === 'success';
    return typeof item === 'string' ? OUTCOME_FIELD.test(key) && REFUSAL.test(item) : saysNo(item, depth - 1);
  });
}

/** "I could not cancel it", after a result such as "too late" that no rule can read. */
function admitsFailure(answer: string, { name, result }: Call): boolean {
  // A record that came back shows more than the agent's words, which may be about something else.
  if (isObject(result) && Object.keys(result).length > 2) return false;
  const [verb = ''] = spoken(name).split(' ');
  return [...fold(answer).matchAll(COULD_NOT)].some(
    ([, what]) =>
      what === undefined ||
      what.startsWith(verb.replace(/e$/, '')) ||
      /^(?:do (?:it|that|this)|complete|process)/.test(what),
  );
}
