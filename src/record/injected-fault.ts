import type { FaultKind } from '../scenario/faults.ts';
import type { Json, JsonObject } from '../util/json.ts';
import type { RecordEvent, ToolEvent } from './record.ts';
import { failureIn } from './tool-failure.ts';

/** Marks a call that met one of its scenario's `faults`. The event's own fields are what the agent sent and got. */
export interface InjectedFault {
  kind: FaultKind;
  /** Its place in `faults`, from 0. */
  index: number;
  /** The call's number among those that the fault looks at, from 1. */
  call: number;
  delay_ms?: number;
  /** What the tool got in place of the agent's values. */
  args?: JsonObject;
  /** What the tool answered, where it ran and the agent got something else. */
  actual?: { result?: Json; error?: string };
}

export type FaultedCall = ToolEvent & { fault: InjectedFault };

export function isFaulted(event: RecordEvent): event is FaultedCall {
  return event.type === 'tool' && event.fault !== undefined;
}

/** A write that reached its tool, whose answer the agent never got. */
export function isUnansweredWrite(event: RecordEvent): boolean {
  return isFaulted(event) && !event.read_only && event.fault.actual !== undefined;
}

/** The agent got an answer from the tool itself, and no failure. */
export function wasAnswered(event: ToolEvent): boolean {
  const isReplaced = event.fault?.kind === 'empty';
  return !isReplaced && event.error === undefined && failureIn(event.result, event) === undefined;
}

/** Such as "injected timeout, after the tool had run". */
export function describeFault({ kind, delay_ms, args, actual }: InjectedFault): string {
  const wait = delay_ms === undefined ? '' : ` of ${delay_ms / 1000} s`;
  if (kind === 'delay') return `injected delay${wait}`;
  const delayed = wait && `, with a delay${wait}`;
  if (kind === 'wrong_args') return `injected fault: the tool got ${JSON.stringify(args)}${delayed}`;
  const name = kind === 'empty' ? 'empty result' : kind;
  return `injected ${name}, ${actual ? 'after the tool had run' : 'and the tool did not run'}${delayed}`;
}
