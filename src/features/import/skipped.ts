import { memo } from '../../util/memo.ts';
import type { LogPosition } from './logged.ts';

const MAX_REASONS = 50;
const MAX_PLACES = 5;

/** All that was left out for one reason. */
export interface SkippedGroup {
  reason: string;
  count: number;
  /** The first few. */
  places: LogPosition[];
}

/** Counts what an import leaves out, in bounded memory however bad the log is. */
export class Skipped {
  readonly #groups = new Map<string, SkippedGroup>();

  add(given: string, { file, line }: LogPosition): void {
    const reason = this.#groups.size < MAX_REASONS || this.#groups.has(given) ? given : 'other reasons';
    const group = memo(this.#groups, reason, () => ({ reason, count: 0, places: [] }));
    group.count++;
    if (group.places.length >= MAX_PLACES) return;
    if (!group.places.some((place) => place.file === file && place.line === line)) group.places.push({ file, line });
  }

  /** The largest first. */
  groups(): SkippedGroup[] {
    return [...this.#groups.values()].sort((a, b) => b.count - a.count);
  }
}

/** Such as `3 × not valid JSON (chats.jsonl:4, chats.jsonl:9, …)`. */
export function describeSkipped({ reason, count, places }: SkippedGroup): string {
  const named = places.map(({ file, line }) => (line ? `${file}:${line}` : file));
  if (places.length === MAX_PLACES && count > MAX_PLACES) named.push('…');
  return `${count} × ${reason} (${named.join(', ')})`;
}
