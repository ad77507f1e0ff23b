import type { Tools } from '../tools/tool.ts';
import { messageOf } from '../util/errors.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { suggest } from '../util/suggest.ts';
import type { Case } from './case.ts';
import { asText } from './values.ts';

export interface ToolOffer {
  name: string;
  description?: string;
  parameters: JsonObject;
}

/** The conversation's tools, as a model is told of them. */
export function offersOf(current: Case, declared: Tools): ToolOffer[] {
  return Object.keys(current.tools).map((name) => ({
    name,
    description: declared[name]?.description,
    parameters: { type: 'object', properties: {}, ...declared[name]?.parameters },
  }));
}

/** A wrong call or a tool's failure is the model's to read and put right. Throws once the conversation is given up. */
export async function callForModel(
  current: Case,
  name: string,
  args: unknown,
): Promise<{ text: string; isError: boolean }> {
  try {
    const tool = Object.hasOwn(current.tools, name) ? current.tools[name] : undefined;
    if (!tool) throw new Error(`There is no tool "${name}". ${suggest(name, Object.keys(current.tools))}`);
    if (!isObject(args)) throw new Error('The arguments must be a JSON object.');
    return { text: asText(await tool(args)) || 'null', isError: false };
  } catch (error) {
    current.signal.throwIfAborted();
    return { text: `Error: ${messageOf(error)}`, isError: true };
  }
}
