import type { InjectedFault } from '../record/injected-fault.ts';
import type { RecordEvent, StateChange, ToolEvent } from '../record/record.ts';
import { isAgentCall } from '../record/record.ts';
import { failureBy, failureIn, mcpContent, signOfFailure } from '../record/tool-failure.ts';
import { messageOf } from '../util/errors.ts';
import { decoded } from '../util/exact-json.ts';
import { Fault } from '../util/fault.ts';
import { isObject, type Json } from '../util/json.ts';
import { decodedFromPython } from '../util/python-text.ts';
import { isBareMessage } from './bare-message.ts';
import { show } from './describe.ts';
import { valuesAt } from './fields.ts';
import type { CheckConfig, KnownTool } from './input.ts';
import { own } from './match.ts';
import { nameWords } from './names.ts';
import { doubtAboutRepeat, requestKey, writesAgain } from './repeats.ts';
import type { Scalar } from './scalar.ts';
import type { StandingCall } from './undo.ts';
import { undoneBy } from './undo.ts';

export interface Call {
  name: string;
  args: Json;
  result: Json | undefined;
  /** Undefined when the call succeeded. */
  error: string | undefined;
  /** It never ran, as when it waits for the user's approval. */
  wasOnlyProposed?: true;
  /** Its result is only what the agent's model was told. */
  isAsTold?: true;
  /** A log has no result for it. */
  isOutcomeUnknown?: true;
  turn: number;
  /** A call that is not known to be read-only counts as a write, so that a wrong write is never overlooked. */
  writes: boolean;
  /** What a fixture did to the state. */
  changes?: StateChange[];
  undoneBy?: Call;
  source: ToolEvent['source'];
  fault?: InjectedFault;
  /** An injected fault kept it from its tool. */
  wasBlocked?: true;
  /** A write whose `result` and `error` are the tool's own, where an injected fault gave the agent something else. */
  isUnanswered?: true;
  /** It retried a write that had met a fault, and is not known to have written again. `doubt` says that it may have. */
  repeats?: { call: Call; doubt?: string };
}

/** The agent's calls among events that may still grow. Each event is read once. */
export class CallLog {
  readonly calls: Call[] = [];
  /** In the order in which they were undone. */
  readonly undone: Call[] = [];
  readonly #rules: Pick<CheckConfig, 'undoes' | 'tools'>;
  /** By tool, the calls that succeeded and have not been undone. */
  readonly #standing = new Map<string, Set<StandingCall>>();
  /** The successful writes that met a fault, and so may be retried. */
  readonly #faulted: Call[] = [];
  #read = 0;

  constructor(rules: Pick<CheckConfig, 'undoes' | 'tools'>) {
    this.#rules = rules;
  }

  catchUp(events: readonly RecordEvent[]): this {
    for (; this.#read < events.length; this.#read++) {
      const event = events[this.#read];
      if (event && isAgentCall(event)) this.#add(readCall(event, own(this.#rules.tools ?? {}, event.name)));
    }
    return this;
  }

  #add(call: Call): void {
    this.calls.push(call);
    if (call.error !== undefined) return;
    if (this.#faulted.length > 0) call.repeats = this.#findRepeated(call);
    if (call.repeats) return;
    if (call.fault && call.writes && !call.fault.args) this.#faulted.push(call);
    for (const { tool, by } of own(this.#rules.undoes, call.name) ?? []) {
      const standing = this.#standing.get(tool);
      for (const earlier of undoneBy(call, [...(standing ?? [])], by)) {
        earlier.call.undoneBy = call;
        this.undone.push(earlier.call);
        standing?.delete(earlier);
      }
    }
    this.#standing.set(call.name, (this.#standing.get(call.name) ?? new Set<StandingCall>()).add({ call }));
  }

  #findRepeated(call: Call): Call['repeats'] {
    const tool = own(this.#rules.tools ?? {}, call.name);
    const key = requestKey(call, tool);
    const first = this.#faulted.findLast((earlier) => !earlier.undoneBy && requestKey(earlier, tool) === key);
    const isSecondWrite = !first || writesAgain(first, call, tool);
    if (!first || isSecondWrite) return undefined;
    return { call: first, doubt: isSecondWrite === undefined ? doubtAboutRepeat(call) : undefined };
  }
}

export function readCalls(events: readonly RecordEvent[], undoes: CheckConfig['undoes']): Call[] {
  return new CallLog({ undoes }).catchUp(events).calls;
}

/** The fields of the result and the arguments, which win a clash. A tool that takes only an id says in its result what was booked. */
export function valuesOf({ args, result }: Call): Record<string, unknown> {
  const outer = decoded(result);
  const returned = (isObject(outer) && decoded(mcpContent(outer))) || outer;
  return { ...(isObject(returned) && returned), ...(isObject(args) && args) };
}

/** Why a call that did not fail in a known way may have failed all the same. `asked` names fields that a goal checks. */
export function doubtAbout(call: Call, { tools = {} }: CheckConfig, asked: readonly string[] = []): string | undefined {
  if (call.isOutcomeUnknown)
    return `cannot tell whether ${call.name} succeeded, as the log has no result for it. Import a log that has the tools' results or spans.`;
  if (own(tools, call.name)?.failed) return undefined;
  const sign = signOfFailure(call.result, call);
  if (sign === undefined && call.isAsTold && call.writes && isBareMessage(call))
    return `cannot tell whether ${call.name} succeeded, as its model was told only "${show(call.result)}", which a guardrail or an error handler may have written. Have the tool return JSON or "ok", or add traces.`;
  if (sign === undefined || (isObject(sign) && asked.some((name) => nameWords(name).join('') in sign)))
    return undefined;
  return `cannot tell whether ${call.name} succeeded, as it returned ${show(sign)}. Say so with "failed" on the tool, or with "ok" or "error" in its result.`;
}

/** The values that took effect, which a goal goes by. Guards go by the agent's own, in `valuesOf`. */
export function effectiveValuesOf(call: Call): Record<string, unknown> {
  return call.fault?.args ? { ...valuesOf(call), ...call.fault.args } : valuesOf(call);
}

export function argumentOf(call: Call, path: string): Scalar[] {
  return valuesAt(valuesOf(call), path);
}

/** A write counts for what it did, and a lookup for what the agent was told. */
function readCall(event: ToolEvent, tool: KnownTool | undefined): Call {
  const { fault, read_only } = event;
  if (!fault) return toCall(event, tool);
  if (fault.actual && !read_only) {
    const { result, error } = fault.actual;
    return { ...toCall({ ...event, result, error }, tool), fault, isUnanswered: true };
  }
  if (fault.kind === 'delay' || fault.args) return { ...toCall(event, tool), fault };
  // A tool's own `failed` knows only its own answers.
  const error = event.error ?? (read_only ? undefined : 'it gave an empty result, and wrote nothing');
  return { ...toCall({ ...event, error }, undefined), fault, wasBlocked: fault.actual ? undefined : true };
}

function toCall(event: ToolEvent, tool: KnownTool | undefined): Call {
  // Model APIs carry arguments and results as JSON text, and agents report them as they have them.
  const isReported = event.source === 'reported';
  const args = isReported ? decoded(event.args) : event.args;
  const result = isReported && event.result !== undefined ? decodedFromPython(event.result) : event.result;
  const error =
    event.error ??
    (tool?.failed && !event.outcome_unknown
      ? declaredFailure(tool, result, args)
      : failureIn(result, { ...event, args }));
  return {
    name: event.name,
    args,
    result,
    error,
    turn: event.turn,
    writes: !event.read_only,
    changes: event.changes,
    isAsTold: event.as_told,
    isOutcomeUnknown: event.outcome_unknown,
    source: event.source,
    wasOnlyProposed: event.no_result === 'not_run' || undefined,
  };
}

function declaredFailure({ failed }: KnownTool, result: Json | undefined, args: Json): string | undefined {
  try {
    const reason = failed && failureBy(failed, result, args);
    return reason && show(reason);
  } catch (cause) {
    throw new Fault('infrastructure_error', `A tool's "failed" threw on ${show(result)}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

export function standingWrites(calls: readonly Call[]): Call[] {
  return calls.filter(({ writes, error, undoneBy, repeats }) => writes && error === undefined && !undoneBy && !repeats);
}
