import type { Json } from '../../../util/json.ts';
import type { LoggedOutcome, ModelExchange } from '../../../wire/items.ts';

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
