import { Fault } from '../util/fault.ts';
import { asFields, asList } from '../wire/fields.ts';

// Symbols, so that no agent's own report can have them.

/** On a reported call: why it is not known whether that ran. */
export const DOUBT = Symbol('doubt');
/** On a reported call: true if it ran a sub-agent whose calls are not reported. */
export const HIDES_CALLS = Symbol('hidesCalls');

/** Throws if the reader of a framework or protocol has marked a call as allowing no verdict. */
export function checkDoubts(answer: unknown, readOnlyTools: readonly string[]): void {
  for (const call of asList(asFields(answer).toolCalls)) {
    const { name, [DOUBT]: doubt, [HIDES_CALLS]: hidesCalls } = Object(call);
    if (doubt) throw new Fault('infrastructure_error', doubt);
    if (!hidesCalls || readOnlyTools.includes(name)) continue;
    const message = `${name} ran a sub-agent whose tool calls cannot be seen. If a function runs the agent, export the agent itself. Otherwise put the sub-agent's tools through wrapTools, and list ${name} in system.read_only.`;
    throw new Fault('infrastructure_error', message);
  }
}
