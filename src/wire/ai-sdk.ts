import type { StreamEvent } from '../net/server-events.ts';
import { NOT_RUN } from '../record/no-result.ts';
import { asFields, asText, type Fields } from './fields.ts';
import { lastEvent, type Protocol } from './format.ts';
import { call, type Item, type PartReader, rawResult, result } from './items.ts';

/** Parts of the AI SDK's model messages and UI messages, from version 4 on. */
const readPart: PartReader = (part) => {
  switch (part.type) {
    case 'step-start':
      return [];
    case 'tool-call':
      return [readCall(part)];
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

function readCall({ toolCallId, toolName, input, args }: Fields): Item {
  return call(toolCallId, toolName, input ?? args, { needsResult: true });
}

function readToolResult({ toolCallId, toolName, output, ...older }: Fields): Item[] {
  const { type, value } = asFields(output);
  if (type === 'execution-denied') return result(toolCallId, toolName, NOT_RUN, true);
  if (type === 'error-text' || type === 'error-json') return result(toolCallId, toolName, value ?? null, true);
  const isWrapped = value !== undefined && (type === 'text' || type === 'json' || type === 'content');
  return result(toolCallId, toolName, isWrapped ? value : (output ?? older.result), older.isError === true);
}

/** A UI message keeps a call and its outcome in one part. */
export function readInvocation(part: Fields): Item[] {
  const { toolCallId, toolName, state } = part;
  const made = readCall(part);
  if (state === 'output-denied') return [made, ...result(toolCallId, toolName, NOT_RUN, true)];
  const failed = state === 'output-error';
  if (!failed && state !== 'output-available' && state !== 'result') return [made];
  return [made, ...result(toolCallId, toolName, failed ? part.errorText : (part.output ?? part.result), failed)];
}

export const aiSdk: Protocol = {
  readPart,
  allowsPlainText: true,
  messagesIn: (body) => (body.role === 'assistant' ? [body] : []),
  isEvent: (kind, { id, delta }, first) =>
    /^(?:text-start|start-step|tool-(?:input|output)-\w+)$/.test(kind) ||
    (first === 'start' && kind === 'text-delta' && id !== undefined && delta !== undefined),
  // Reads the chunks of a UI message stream, and the parts of a result's `fullStream` or steps.
  eventReader(items) {
    let message = 0;
    return (kind, part) => {
      const { toolCallId: id, output, error, errorText, preliminary } = part;
      if (kind === 'text-start') message++;
      if (kind === 'text-delta') items.appendText(part.delta ?? part.text, message);
      if (/^tool-(?:call|input-available|input-error)$/.test(kind)) items.add([readCall(part)]);
      if (/^tool-(?:input-|output-)?error$/.test(kind)) items.add([rawResult(id, errorText ?? error, true)]);
      if (/^tool-(?:result|output-available)$/.test(kind) && !preliminary) items.add([rawResult(id, output)]);
      if (kind === 'tool-approval-request') items.markNotRun(id ?? asFields(part.toolCall).toolCallId);
    };
  },
  ending: 'a finish event',
  isFinished: (events) => !brokeOff(events) && lastEvent(events, STEPS)?.kind === 'finish',
  brokeOff,
};

const STEPS = /^(?:start-step|finish-step|finish)$/;

/** The SDK finishes a stream even when its provider broke off, and that leaves a text or a step open. */
function brokeOff(events: readonly StreamEvent[]): boolean {
  const isOpen = /start|abort/.test(lastEvent(events, /^(?:text-(?:start|end)|abort)$/)?.kind ?? '');
  return isOpen || lastEvent(events, STEPS)?.kind === 'start-step';
}
