import { ATTACHMENT, call, IMAGE, type PartReader, REASONING, result } from './items.ts';

export const readAnthropicPart: PartReader = (part) => {
  switch (part.type) {
    case 'tool_use':
    case 'server_tool_use':
    case 'mcp_tool_use':
      return [call(part.id, part.name, part.input)];
    case 'thinking':
    case 'redacted_thinking':
      return [REASONING];
    case 'image':
      return [IMAGE];
    case 'document':
      return [ATTACHMENT];
  }
  // Each server-side tool has a result type of its own, but all name their call in this way.
  if (part.tool_use_id === undefined) return undefined;
  return result(part.tool_use_id, undefined, part.content, part.is_error === true);
};
