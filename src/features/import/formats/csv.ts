import { statSync } from 'node:fs';
import { type CsvTable, findHeader, MAX_TITLE_ROWS, readTable } from '../../../config/table.ts';
import { MEBIBYTE } from '../../../config/text.ts';
import { InputError } from '../../../util/errors.ts';
import { decoded } from '../../../util/exact-json.ts';
import { speakerOf } from '../../../wire/items.ts';
import type { Entry, LogFile } from '../logged.ts';
import type { Skipped } from '../skipped.ts';
import { MAX_ENTRY_BYTES } from '../splitters.ts';
import { POSITION_NAMES, TIME_NAMES } from '../threads.ts';

const CONVERSATION = ['conversation', 'session', 'thread', 'chat', 'dialogue', 'dialog', 'ticket'].flatMap((name) => [
  `${name}_id`,
  name,
]);
const ROLE = ['role', 'speaker', 'sender', 'author', 'from'];
const TEXT = ['content', 'text', 'message', 'utterance', 'body'];
const TOOL_NAME = ['tool_name', 'tool'];
const TOOL_ARGUMENTS = ['tool_arguments', 'tool_args', 'arguments'];
const REQUIRED = [CONVERSATION, ROLE, TEXT];

/** True also when one column is missing, so that the message can name it. */
export function looksLikeTable(head: string): boolean {
  const grid = head.split(/[\r\n]+/, MAX_TITLE_ROWS).map((line) => line.replaceAll('"', '').split(/[,;\t|]/));
  return findHeader(grid, REQUIRED).missing.length <= 1;
}

/** A table with a row per message, as the entries that a log with a line per message would have. */
export async function readCsv({ path, name, size }: LogFile, skipped: Skipped): Promise<Iterable<Entry>> {
  try {
    // A table is read whole and from its start, and a pipe's start has been consumed already.
    if (!statSync(path).isFile()) throw new InputError('It cannot be read from a pipe. Save it as a file.');
    if (size > MAX_ENTRY_BYTES)
      throw new InputError(`It is over the limit of ${MAX_ENTRY_BYTES / MEBIBYTE} MiB. Split it.`);
    return readRows(await readTable(path, REQUIRED, name), skipped);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const { message, line } of error.problems) skipped.add(`whole table. ${message}`, { file: name, line });
    return [];
  }
}

function* readRows({ file, rows }: CsvTable, skipped: Skipped): Iterable<Entry> {
  for (const row of rows) {
    const place = { file, line: row.line };
    const message = {
      conversation_id: row.get(CONVERSATION),
      position: row.get(POSITION_NAMES),
      timestamp: row.get(TIME_NAMES),
      role: row.get(ROLE),
      content: row.get(TEXT),
      name: row.get(TOOL_NAME),
      tool_call_id: row.get('tool_call_id') || undefined,
      tool_calls: decoded(row.get('tool_calls')),
    };
    if (!message.conversation_id) {
      skipped.add('row without a conversation id', place);
      continue;
    }
    const speaker = speakerOf(message.role);
    const args = row.get(TOOL_ARGUMENTS);
    const calls = message.name ? [{ id: message.tool_call_id, name: message.name, arguments: args }] : undefined;
    if (speaker === 'agent' && !message.tool_calls && calls) message.tool_calls = decoded(calls);
    // A tool's row that has the arguments too stands for the call as well.
    if (speaker === 'tool' && args && calls) {
      yield { value: { ...message, role: 'assistant', content: '', tool_calls: calls }, place, format: 'csv' };
    }
    yield { value: message, place, format: 'csv' };
  }
}
