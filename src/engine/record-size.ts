import type { RecordEvent } from '../record/record.ts';
import { Fault } from '../util/fault.ts';

const MAX_CHARACTERS = 32_000_000;

/** The size of a conversation's record, as characters of JSON without escapes. */
export class RecordSize {
  #total = 0;
  #fromAgent = 0;

  get total(): number {
    return this.#total;
  }

  /** `replaced` is the unfinished call whose place the event takes. */
  add(event: RecordEvent, replaced?: RecordEvent): void {
    const size = sizeOf(event) - (replaced ? sizeOf(replaced) : 0);
    this.#total += size;
    if (event.type === 'agent' || (event.type === 'tool' && event.by !== 'user' && !replaced)) this.#fromAgent += size;
  }

  /** Past the limit, the failure. It belongs to whoever wrote most of the record. */
  excess(): Error | undefined {
    if (this.#total <= MAX_CHARACTERS) return undefined;
    const message = `The conversation grew past ${MAX_CHARACTERS.toLocaleString('en')} characters, which is the limit`;
    if (this.#fromAgent > this.#total / 2) return new Error(`${message}, mostly with what the agent sent.`);
    return new Fault('infrastructure_error', `${message}. Have its tools and its observe hook return less.`, {
      errorCode: 'too_large',
    });
  }
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length + 2;
  if (typeof value !== 'object' || value === null) return value === undefined ? 0 : String(value).length;
  let size = 1;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item) + 1;
  else for (const key in value) size += key.length + 4 + sizeOf((value as Record<string, unknown>)[key]);
  return size;
}
