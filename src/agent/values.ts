import { messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { isObject } from '../util/json.ts';
import { valueAt } from '../util/json-path.ts';
import { suggest } from '../util/suggest.ts';
import type { AdapterHost, SessionStart } from './adapter.ts';

/** What `{now}`, `{context.…}` and `{options.…}` stand for. A missing one is more often a typo than meant. */
export function placeholderValue({ scenario, now, context, options }: SessionStart, name: string): unknown {
  const value = valueAt({ now, context, options }, name);
  if (value !== undefined) return value;
  const message = `The agent uses {${name}}, which has no value in the scenario ${scenario}. Give it one, or null for none.`;
  throw new Fault('infrastructure_error', message, { halts: 'bad_input' });
}

export function toText(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Gives a wrong call or a tool's failure as text, for the model to correct. Throws once the conversation is given up. */
export async function callForModel(
  { tools, callTool, signal }: AdapterHost,
  name: string,
  args: unknown,
  id?: string,
): Promise<{ text: string; isError: boolean }> {
  try {
    if (!Object.hasOwn(tools, name))
      throw new Error(`There is no tool "${name}". ${suggest(name, Object.keys(tools))}`);
    if (!isObject(args)) throw new Error('The arguments must be a JSON object.');
    return { text: toText(await callTool(name, args, undefined, id)) || 'null', isError: false };
  } catch (error) {
    signal.throwIfAborted();
    return { text: `Error: ${messageOf(error)}`, isError: true };
  }
}
