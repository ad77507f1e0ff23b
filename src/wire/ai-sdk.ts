import { asFields, asText, type Fields } from './fields.ts';
import type { Item } from './items.ts';
import { call, type PartReader, result } from './items.ts';

/** Parts of the AI SDK's model messages and UI messages, from version 4 on. */
export const readAiSdkPart: PartReader = (part) => {
  switch (part.type) {
    case 'step-start':
      return [];
    case 'tool-call':
      return [call(part.toolCallId, part.toolName, part.input ?? part.args)];
    case 'tool-result':
      return readToolResult(part);
    case 'tool-error':
      return result(part.toolCallId, part.toolName, part.error, true);
    case 'tool-invocation':
      return readInvocation(asFields(part.toolInvocation));
    case 'dynamic-tool':
      return readInvocation(part);
  }
  const type = asText(part.type);
  if (!type?.startsWith('tool-') || part.state === undefined) return undefined;
  return readInvocation({ toolName: type.slice('tool-'.length), ...part });
};

function readToolResult({ toolCallId, toolName, output, ...older }: Fields): Item[] {
  const { type, value, reason } = asFields(output);
  if (type === 'error-text' || type === 'error-json' || type === 'execution-denied') {
    return result(toolCallId, toolName, value ?? reason, true);
  }
  const isWrapped = value !== undefined && (type === 'text' || type === 'json' || type === 'content');
  return result(toolCallId, toolName, isWrapped ? value : (output ?? older.result), older.isError === true);
}

/** A UI message keeps a call and its outcome in one part. */
export function readInvocation(part: Fields): Item[] {
  const { toolCallId, toolName, state } = part;
  const made = call(toolCallId, toolName, part.input ?? part.args);
  const failed = state === 'output-error' || state === 'output-denied';
  if (!failed && state !== 'output-available' && state !== 'result') return [made];
  return [made, ...result(toolCallId, toolName, failed ? part.errorText : (part.output ?? part.result), failed)];
}
