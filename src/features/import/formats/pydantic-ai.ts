import { NOT_RUN } from '../../../record/no-result.ts';
import { asFields, asText, type Fields, quoted } from '../../../wire/fields.ts';
import { ATTACHMENT, call, type Item, omitted, REASONING, result, said } from '../../../wire/items.ts';
import { readMessage } from '../../../wire/message.ts';

/** One of the messages that `all_messages_json()` lists. */
export function readPydanticMessage({ kind, parts, instructions }: Fields): Item[] | undefined {
  if ((kind !== 'request' && kind !== 'response') || !Array.isArray(parts)) return undefined;
  return [...said('system', instructions), ...parts.map(asFields).flatMap(readPart)];
}

function readPart({ part_kind, content, tool_name, tool_call_id, args, outcome }: Fields): Item[] {
  switch (part_kind) {
    case 'system-prompt':
      return said('system', content);
    case 'user-prompt':
      return readMessage({ role: 'user', content: [content].flat().map(toChatPart) }) ?? [];
    case 'text':
      return said('agent', content);
    case 'thinking':
      return [REASONING];
    case 'file':
      return [ATTACHMENT];
    case 'tool-call':
    case 'builtin-tool-call':
      return [call(tool_call_id, tool_name, args)];
    case 'tool-return':
    case 'builtin-tool-return': {
      const wasRun = outcome !== 'denied' && outcome !== 'skipped';
      return result(tool_call_id, tool_name, wasRun ? content : NOT_RUN, (outcome ?? 'success') !== 'success');
    }
    case 'retry-prompt':
      // Without a tool, it is the framework that rejects an answer, and not the user.
      return asText(tool_name) ? result(tool_call_id, tool_name, content, true) : [omitted('request to answer again')];
    default:
      return [omitted(`part of the type ${quoted(part_kind)}`)];
  }
}

function toChatPart(part: unknown): unknown {
  const { kind, content } = asFields(part);
  if (kind === 'text-content') return content;
  return typeof part === 'string' ? part : { type: kind === 'image-url' ? 'image_url' : 'file' };
}
