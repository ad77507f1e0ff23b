import { codeFromText } from '../record/no-result.ts';
import type { ConversationRecord, RecordEvent } from '../record/record.ts';
import type { LineName } from '../scenario/script.ts';

// These bring a line of format version 1 up to date, in place. They go by the line's shape and not by the manifest's
// version, because a run that was resumed holds lines of both versions.

const CONSTRAINT_PREFIX = 'constraint:';

export function migrateRecord(record: ConversationRecord): ConversationRecord {
  for (const event of record.events) migrateEvent(event);
  return migrateResult(record);
}

/** A record has these fields too. */
export function migrateResult<Line extends Pick<ConversationRecord, 'error' | 'error_code' | 'undelivered'>>(
  result: Line,
): Line {
  if (result.error !== undefined) result.error_code ??= 'unknown';
  for (const missed of result.undelivered ?? []) missed.line = migrateLineName(missed.line);
  return result;
}

function migrateEvent(event: RecordEvent): void {
  if (event.type === 'tool' && !event.by) {
    event.by = 'agent';
    const code = codeFromText(event.error === undefined ? event.result : event);
    if (code) event.no_result = code;
  }
  if (event.type === 'user' && event.line) event.line = migrateLineName(event.line);
}

function migrateLineName(line: LineName | string): LineName {
  if (typeof line !== 'string') return line;
  if (line === 'opening' || line === 'interruption') return { kind: line };
  return { kind: 'constraint', id: line.slice(CONSTRAINT_PREFIX.length) };
}
