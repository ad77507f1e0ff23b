import type { CassetteListing } from '../../cassette/file.ts';
import { RECORDING_KINDS, type Recording } from '../../cassette/recording.ts';
import { lines, paint, paragraphs, table } from '../../format/terminal.ts';
import { shorten } from '../../redact/cut.ts';
import { isObject } from '../../util/json.ts';

export function renderCassettes(listings: readonly CassetteListing[]): string {
  if (listings.length === 0) return 'Nothing has been recorded yet.';
  const heading = ['Cassette', 'User turns', 'Goal checks', 'Judges', 'Tool calls', 'Agent calls', 'Models'];
  const rows = listings.map(({ file, recordings, models }) => [
    file,
    ...RECORDING_KINDS.map((kind) => String(recordings[kind])),
    models.join(', '),
  ]);
  return table([heading.map((title) => paint('bold', title)), ...rows]);
}

export function renderRecordings(recordings: readonly Recording[]): string {
  return paragraphs(...recordings.map(renderRecording));
}

function renderRecording({ kind, turn, replicate, model, key, heard = [], call, reply }: Recording): string {
  const place = [turn !== undefined && `turn ${turn}`, replicate !== undefined && `replicate ${replicate}`, model, key];
  const said =
    isObject(reply) && typeof reply.text === 'string' ? `${reply.text}${reply.leaving ? ' (leaving)' : ''}` : undefined;
  return lines(
    `${paint('bold', kind.replace('_', ' '))} ${paint('dim', place.filter(Boolean).join(' · '))}`,
    ...heard.map(([speaker, text]) => paint('dim', `  ${speaker}: ${shorten(text, 200)}`)),
    call !== undefined && paint('dim', `  ${shorten(JSON.stringify(call), 200)}`),
    `  → ${said ?? shorten(JSON.stringify(reply), 300)}`,
  );
}
