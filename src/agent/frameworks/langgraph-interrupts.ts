import { Fault } from '../../util/fault.ts';
import { asFields, asList, asText, type Fields } from '../../wire/fields.ts';
import { approves, denialOf, type HeldCall, readDecision } from '../approval.ts';
import { toText } from '../placeholders.ts';
import { asRejected, saysNotDone } from '../rejected-call.ts';
import type { FrameworkSession } from './framework.ts';

export interface Interrupt {
  id: string;
  value: unknown;
}

/** As LangChain's middleware for a human in the loop asks. */
export function heldCallsIn({ value }: Interrupt): HeldCall[] {
  return asList(asFields(value).actionRequests).map((request) => ({
    name: String(asFields(request).name),
    args: asFields(request).args,
  }));
}

export function toQuestion({ value }: Interrupt): string {
  const { question, message, prompt, ...details } = asFields(value);
  const asked = asText(question ?? message ?? prompt);
  if (!asked) return toText(value);
  return Object.keys(details).length > 0 ? `${toText(details)}\n${asked}` : asked;
}

export function resumeValue(interrupt: Interrupt, message: string, { host, interrupts }: FrameworkSession): unknown {
  const held = heldCallsIn(interrupt);
  if (held.length > 0) {
    const decision = approves(message, host, held)
      ? { type: 'approve' }
      : { type: 'reject', message: denialOf(message) };
    return { decisions: held.map(() => decision) };
  }
  if (interrupts)
    return interrupts === 'text' ? message : approves(message, host) ? interrupts.approve : interrupts.reject;
  const problem = `The graph stopped at an interrupt of its own. Say what it is resumed with, in system: "interrupts: { approve: true, reject: false }", or "interrupts: text" for the user's words.`;
  throw new Fault('infrastructure_error', problem, { halts: 'bad_input' });
}

/** For a call that its own interrupt had stopped, and that `message` has resumed. */
export function settleRejected(call: Fields, message: string, { host, interrupts }: FrameworkSession): Fields {
  if (readDecision(message, host) !== false) return call;
  const name = String(call.name);
  // The user's own words may have answered a question, after which the tool rightly goes ahead.
  return interrupts === 'text' && !saysNotDone(call.result, name) ? call : asRejected(call, name);
}
