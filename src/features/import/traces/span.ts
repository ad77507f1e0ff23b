import type { Json } from '../../../util/json.ts';
import { asFields, decodedTwice } from '../../../wire/fields.ts';
import type { LoggedOutcome, ModelExchange } from '../../../wire/items.ts';
import { type ResultItem, result } from '../../../wire/items.ts';

/** A step of a trace, whichever tool recorded it. */
export interface TraceSpan {
  format: string;
  trace: string;
  session?: string;
  id?: string;
  parent?: string;
  /** In milliseconds. */
  start: number;
  /** A call to a model. */
  model?: ModelExchange;
  /** What an agent, a chain or the whole trace was asked and answered. */
  overall?: ModelExchange;
  tool?: { id?: string; name: string; args: Json; outcome?: LoggedOutcome };
}

/** What a tool's span recorded as its output, which may be a whole tool message around the result. */
export function readToolOutput(output: unknown, failed: boolean): ResultItem {
  const returned = decodedTwice(output);
  const { tool_call_id, content } = asFields(returned);
  return result(tool_call_id, undefined, tool_call_id ? content : returned, failed)[0];
}
