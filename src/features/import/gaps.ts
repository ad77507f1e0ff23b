import { InputError } from '../../util/errors.ts';
import { memo } from '../../util/memo.ts';
import type { Item } from '../../wire/items.ts';
import type { Found } from './logged.ts';
import type { Skipped } from './skipped.ts';

export const BROKEN_ENTRY = 'broken entry';
export const WITH_BROKEN_ENTRY = 'whole conversation, for an entry of it that is broken';
/** More than this is no longer a few broken entries, but a format that is not understood. */
const MAX_SHARE_WITH_GAPS = 0.1;

const ROLE_ADVICE = 'Say who that is with --role SENDER=user, agent or skip';
const COLUMN_ADVICE = 'Name its fields with --column';

/** Why a conversation cannot be trusted: a sender is unknown, or an unknown shape stands where a turn is missing. With advice. */
function findGap(items: readonly Item[]): string | undefined {
  let last: 'user' | 'agent' | undefined;
  let unread: string | undefined;
  let [hasAgent, hasSystemReply] = [false, false];
  for (const item of items) {
    if (item.kind === 'omitted' && item.code === 'unknown_sender') return `${item.reason}. ${ROLE_ADVICE}`;
    if (item.kind === 'omitted' && item.code === 'unknown_shape') unread ??= `${item.reason}. ${COLUMN_ADVICE}`;
    hasSystemReply ||= item.kind === 'system' && last === 'user';
    if (item.kind !== 'user' && item.kind !== 'agent') continue;
    if (unread && item.kind === last) return unread;
    hasAgent ||= item.kind === 'agent';
    [last, unread] = [item.kind, undefined];
  }
  if (last !== 'agent' && unread) return unread;
  return hasSystemReply && !hasAgent
    ? `message with the role "system" in place of an answer. ${ROLE_ADVICE}`
    : undefined;
}

/** Keeps the general readers from passing off half of a conversation, or half of a file, as the whole. */
export class GapCheck {
  readonly #skipped: Skipped;
  readonly #files = new Map<string, { whole: number; broken: number; reason?: string; line?: number }>();

  constructor(skipped: Skipped) {
    this.#skipped = skipped;
  }

  /** Counts what a conversation with a gap lacks, and gives false for it. */
  admits({ items, place }: Found): boolean {
    // No option mends a broken entry, so it does not count toward stopping the import.
    if (items.some((item) => item.kind === 'omitted' && item.code === 'broken_entry')) {
      this.#skipped.add(WITH_BROKEN_ENTRY, place);
      return false;
    }
    const counts = memo(this.#files, place.file, () => ({ whole: 0, broken: 0 }));
    const reason = findGap(items);
    if (reason === undefined) {
      counts.whole++;
      return true;
    }
    if (counts.broken++ === 0) Object.assign(counts, { reason, line: place.line });
    this.#skipped.add(`whole conversation, for a turn that is a ${reason}`, place);
    return false;
  }

  /** Throws for a file of which a part was read, and too much was not. */
  finish(): void {
    for (const [file, { whole, broken, reason, line }] of this.#files) {
      if (whole === 0 || broken <= MAX_SHARE_WITH_GAPS * (whole + broken)) continue;
      const message = `${broken} of ${whole + broken} conversations would lose a turn, so nothing was imported. In this one it is a ${reason}.`;
      throw new InputError({ file, line, message });
    }
  }
}
