import { shorten } from '../redact/cut.ts';
import { Fault } from '../util/fault.ts';
import { isObject, type Json } from '../util/json.ts';
import { explainMasked } from './miss.ts';
import type { Restored } from './placeholders.ts';
import { maskedValuesIn } from './placeholders.ts';
import type { Recording } from './recording.ts';

/**
 * What `--replay` gave an agent in place of a tool's real answer. An agent that never reads a masked field does exactly
 * what it would have done with the real value, so only reading one stops the conversation.
 */
export class UnknownValues {
  readonly #placeholders = new Set<string>();
  readonly #formerAnswers = new Set<string>();
  #pollFault: Fault | undefined;

  /** Whether the reply can be replayed as it is, in which case its placeholders are guarded from now on. */
  admit({ reply, unknown }: Restored): boolean {
    const result = isObject(reply) ? reply.result : undefined;
    if (typeof result !== 'object' || result === null || hasMaskedKey(result as Json)) return false;
    for (const placeholder of unknown) this.#placeholders.add(placeholder);
    return true;
  }

  /** 0.1.0 kept one answer for all repeats of a call. An agent that gets it twice in a turn may be waiting for another. */
  noteFormerAnswer({ key, call }: Recording, history: string): void {
    if (this.#formerAnswers.has(key + history)) {
      const message = `--replay has only the first answer to ${shorten(JSON.stringify(call), 200)}, which the agent repeated. Run without --replay.`;
      this.#pollFault ??= new Fault('infrastructure_error', message);
    }
    this.#formerAnswers.add(key + history);
  }

  /** Why a failure is not known to be the agent's: a check may have read a placeholder, or a poll could never end. */
  get fault(): Fault | undefined {
    const [first] = this.#placeholders;
    return first === undefined ? this.#pollFault : faultOver(first);
  }

  /** Changes the agent's copy of a result. */
  guard<Result>(result: Result, onRead: (fault: Fault) => void): Result {
    if (this.#placeholders.size === 0 || typeof result !== 'object' || result === null) return result;
    for (const [key, item] of Object.entries(result)) {
      const unknown = typeof item === 'string' && maskedValuesIn(item).find((found) => this.#placeholders.has(found));
      if (!unknown) {
        this.guard(item, onRead);
        continue;
      }
      const stop = (): never => {
        const fault = faultOver(unknown);
        onRead(fault);
        throw fault;
      };
      const set = (value: unknown): unknown => Object.defineProperty(result, key, { value, writable: true });
      Object.defineProperty(result, key, { get: stop, set });
    }
    return result;
  }
}

function faultOver(placeholder: string): Fault {
  const message = `--replay has no usable recording of a tool call. ${explainMasked(placeholder).why}`;
  return new Fault('infrastructure_error', message);
}

function hasMaskedKey(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, item]) => key.includes('⟦') || hasMaskedKey(item));
}
