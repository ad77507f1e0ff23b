import { messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { isObject, type Json, toBoundedJson } from '../util/json.ts';
import { shorten } from '../util/text.ts';
import { type Outage, OutageError } from './infrastructure.ts';
import { type OutsideTool, type ToolEnvironment, UNSUPPORTED } from './tool.ts';
import { describeThrown, type ThrownOutcome } from './tool-error.ts';
import { returnedOutage, thrownOutage } from './tool-outage.ts';

export type ToolReply = { result: Json } | ThrownOutcome;

/** A reply, with the tool's own error where it threw one. */
export interface OutsideOutcome {
  reply: ToolReply;
  thrown?: unknown;
}

/** Runs a tool that reaches outside. Its own failure is a reply, and an outage is thrown, however the tool told of it. */
export async function callOutside(
  name: string,
  tool: OutsideTool,
  args: Json,
  environment: ToolEnvironment,
): Promise<OutsideOutcome> {
  let returned: unknown;
  try {
    returned = await tool.call(structuredClone(args), environment);
  } catch (thrown) {
    if (thrown instanceof Fault) throw thrown;
    if (isObject(thrown) && UNSUPPORTED in thrown) {
      throw new Fault('infrastructure_error', messageOf(thrown), { halts: 'bad_input' });
    }
    const outage = thrownOutage(thrown, args);
    if (outage) throw outageError(name, outage, messageOf(thrown), thrown);
    return { reply: describeThrown(thrown), thrown };
  }
  const result = toolReplyResult(name, returned);
  const failure = returnedOutage(result, tool, args);
  if (failure === undefined) return { reply: { result } };
  const advice = tool.failed ? '' : " (if this is the tool's answer, say so in its `failed`)";
  throw outageError(name, 'transient', shorten(failure, 400) + advice);
}

/** The tool did its work, so a result that cannot be stored is no failure of the call or of the agent. */
export function toolReplyResult(name: string, value: unknown): Json {
  try {
    return toBoundedJson(value, `The result of ${name}`);
  } catch (cause) {
    throw new Fault('infrastructure_error', messageOf(cause), { cause });
  }
}

function outageError(name: string, outage: Outage, message: string, cause?: unknown): OutageError {
  return Object.assign(new OutageError(outage, `The tool ${name} met an outage: ${shorten(message, 500)}`), { cause });
}
