import * as v from 'valibot';
import { durationText, parseDuration } from '../config/duration.ts';
import { count, described, optional, text } from '../config/fields.ts';
import type { Json, JsonObject } from '../util/json.ts';
import type { ScenarioProblem } from './problems.ts';

const json = v.unknown() as v.GenericSchema<unknown, Json>;
const values: v.GenericSchema<Record<string, unknown>, JsonObject> = v.pipe(
  v.record(v.string(), json),
  v.minEntries(1),
);
const status = v.pipe(v.number(), v.integer(), v.minValue(400), v.maxValue(599));

const MAX_DELAY_MS = 600_000;

export const faultSchema = v.strictObject({
  tool: described(text, "The tool's name. * stands for anything."),
  with: optional(values, 'Only calls whose arguments hold these values, as in a goal.'),
  on_call: optional(
    v.union([count, v.pipe(v.array(count), v.nonEmpty())]),
    'Which of those calls, counted from 1 in each conversation. By default, all.',
  ),
  chance: optional(v.pipe(v.number(), v.gtValue(0), v.maxValue(1)), 'The seeded chance that each of them is hit.'),
  error: optional(
    v.union([
      v.boolean(),
      status,
      text,
      v.objectWithRest({ status: v.optional(status), message: v.optional(text) }, json),
    ]),
    'The call throws: an HTTP status, a message, or the fields of the error.',
  ),
  timeout: optional(
    v.union([v.boolean(), text]),
    'The call throws a TimeoutError: at once, or after a time such as 5s.',
  ),
  empty: optional(json, 'The call finds nothing. Any value but true is given as the result.'),
  wrong_args: optional(values, "The tool gets these values in place of the agent's."),
  delay: optional(durationText, 'The answer comes this much later, such as 500ms or 2s.'),
  takes_effect: optional(v.boolean(), 'The tool runs, and only its answer is replaced.'),
  user_says: optional(text, 'What the user says next, unless the agent has made the call again by then.'),
});

/** One of a scenario's `faults`. */
export type ToolFault = v.InferOutput<typeof faultSchema>;

const EFFECTS = ['error', 'timeout', 'empty', 'wrong_args'] as const;

export type FaultKind = (typeof EFFECTS)[number] | 'delay';

function effectsOf(fault: ToolFault): FaultKind[] {
  return EFFECTS.filter((effect) => fault[effect] !== undefined && fault[effect] !== false);
}

/** A delay may come with any other kind, and is the kind only when it comes alone. */
export function kindOfFault(fault: ToolFault): FaultKind {
  return effectsOf(fault)[0] ?? 'delay';
}

/** In milliseconds. NaN when it cannot be read. */
export function delayOf({ delay, timeout }: ToolFault): number {
  const written = typeof timeout === 'string' ? timeout : delay;
  return written === undefined ? 0 : parseDuration(written);
}

/** What is wrong between a fault's fields. */
export function findFaultProblems(faults: readonly ToolFault[] = []): ScenarioProblem[] {
  return faults.flatMap((fault, index) => {
    const effects = effectsOf(fault);
    const delay = delayOf(fault);
    const waitsToTimeOut = typeof fault.timeout === 'string';
    const messages = [
      effects.length === 0 &&
        fault.delay === undefined &&
        'This fault does nothing. Add error: 503, timeout: true, empty: true, wrong_args or delay: 2s.',
      effects.length > 1 &&
        `A call cannot meet both ${effects.join(' and ')}. Make each a fault, with its own on_call.`,
      waitsToTimeOut && fault.delay !== undefined && 'The wait is given twice. Write timeout: true, or remove delay.',
      !(delay <= MAX_DELAY_MS) &&
        `Give ${waitsToTimeOut ? 'timeout as true, or' : 'delay'} as a time with its unit, such as 500ms or 2s, of at most 10min.`,
      fault.takes_effect !== undefined &&
        ['delay', 'wrong_args'].includes(kindOfFault(fault)) &&
        'takes_effect goes with error, timeout or empty. Otherwise the tool always runs, so remove it.',
    ];
    return messages.flatMap((message) => (message ? { path: ['faults', index], message } : []));
  });
}
