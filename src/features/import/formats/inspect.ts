import { isObject, mapLeaves } from '../../../util/json.ts';
import { asFields, asIndex, asList, asText, type Fields } from '../../../wire/fields.ts';
import { readMessages } from '../../../wire/message.ts';
import type { Logged } from '../logged.ts';

const ATTACHMENT = 'attachment://';

/** An Inspect log in JSON, or one of its samples. Scores are not imported, since only the scorer knows what passes. */
export function readInspect(entry: Fields, skip: (reason: string) => void): Logged[] | undefined {
  const isLog = isObject(entry.eval) && 'task' in entry.eval && 'status' in entry;
  if (!isLog && !('epoch' in entry && 'target' in entry && Array.isArray(entry.messages))) return undefined;
  const samples = isLog ? asList(entry.samples).map(asFields) : [entry];
  if (samples.length === 0) skip('Inspect log that was written without its samples');
  return samples.map(({ id, epoch, messages, attachments, scores, error }) => {
    if (Object.keys(asFields(scores)).length > 0) skip('score of an Inspect sample');
    if (error) skip('error of an Inspect sample');
    const resolved = mapLeaves(asList(messages), (leaf) =>
      String(leaf).startsWith(ATTACHMENT)
        ? (asFields(attachments)[String(leaf).slice(ATTACHMENT.length)] ?? leaf)
        : leaf,
    );
    const items = readMessages(resolved.map(asFields).map(toChatMessage)) ?? [];
    // Epochs are counted from 1.
    return { format: 'inspect', id: asText(id), replicate: asIndex(Number(epoch) - 1), items };
  });
}

/** Inspect names a tool under `function`, and keeps the text of a failure apart from the content. */
function toChatMessage(message: Fields): Fields {
  if (message.role === 'tool')
    return { ...message, name: message.function, content: asFields(message.error).message ?? message.content };
  const calls = asList(message.tool_calls).map(asFields);
  return { ...message, tool_calls: calls.map(({ id, function: name, arguments: args }) => ({ id, name, args })) };
}
