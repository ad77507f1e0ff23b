import { Fault } from '../util/fault.ts';
import { asFields, asList } from '../wire/fields.ts';

// Symbols, so that no agent's own report can have them.

/** On a reported call: why it is not known whether that ran. */
export const DOUBT = Symbol('doubt');
/** The same, for a doubt that matters only if the call writes. */
export const WRITE_DOUBT = Symbol('writeDoubt');
/** On a reported call: true if it ran a sub-agent whose calls are not reported. */
export const HIDES_CALLS = Symbol('hidesCalls');

/** On a reported call: true if it has a result, although its tool was not seen to run. */
export const UNWATCHED = Symbol('unwatched');

/** Throws if the reader of a framework or protocol has marked a call as allowing no verdict. */
export function checkDoubts(
  answer: unknown,
  readOnlyTools: readonly string[],
  made: readonly { name: string }[],
): void {
  for (const call of asList(asFields(answer).toolCalls)) {
    const { name, [DOUBT]: doubt, [HIDES_CALLS]: hidesCalls, [UNWATCHED]: isUnwatched } = Object(call);
    const { readOnly, [WRITE_DOUBT]: writeDoubt } = Object(call);
    if (doubt) throw new Fault('infrastructure_error', doubt);
    if (readOnlyTools.includes(name)) continue;
    if (writeDoubt && !readOnly) throw new Fault('infrastructure_error', writeDoubt);
    if (isUnwatched && !made.some((one) => one.name === name)) {
      const message = `The graph answered a call of ${name} without invoking that tool, so it is not known whether it ran. If it is blocked, give its ToolMessage status: 'error'. Otherwise run it with the tool's invoke(), or through wrapTools.`;
      throw new Fault('infrastructure_error', message);
    }
    if (!hidesCalls) continue;
    const message = `${name} ran a sub-agent whose tool calls cannot be seen. Put the sub-agent's tools through wrapTools, and list ${name} in system.read_only.`;
    throw new Fault('infrastructure_error', message);
  }
}
