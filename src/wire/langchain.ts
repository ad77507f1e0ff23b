import { isObject } from '../util/json.ts';
import { asFields, asList, asText, type Fields } from './fields.ts';
import type { WireFormat } from './format.ts';
import { speakerOf } from './items.ts';

const CLASS_SUFFIX = /Message(?:Chunk)?$/;

/** The message may have been dumped as it is, serialised, or stored in a chat history. */
function toChatMessage(message: Fields): Fields | undefined {
  const inner = [message.kwargs, message.data].find(isObject) ?? message;
  if (inner.content === undefined) return undefined;
  const className = message.lc === undefined ? undefined : asList(message.id).at(-1);
  const role = asText(inner.role ?? className ?? inner.type ?? message.type)?.replace(CLASS_SUFFIX, '');
  return speakerOf(role) && { ...inner, role };
}

export const langChain: WireFormat = { toChatMessage };

/** LangChain may keep the provider's own fields, tool calls among them, only under `additional_kwargs`. */
export function withProviderFields(message: Fields): Fields {
  if (message.additional_kwargs === undefined && message.invalid_tool_calls === undefined) return message;
  const provider = asFields(message.additional_kwargs);
  const calls = [...asList(message.tool_calls), ...asList(message.invalid_tool_calls)];
  if (calls.length === 0) return { ...provider, ...message, tool_calls: provider.tool_calls };
  return { ...provider, ...message, tool_calls: calls, function_call: undefined };
}
