import { Fault } from '../base/fault.ts';
import { isObject, type Json } from '../base/json.ts';
import { explainMasked } from './miss.ts';
import { placeholdersIn } from './placeholders.ts';

/**
 * Masked values in replayed tool results that could not be put back. An agent that never reads such a field does
 * exactly what it would have done with the real value, so under `--replay` only reading one stops the conversation.
 */
export class UnknownValues {
  readonly #placeholders = new Set<string>();

  /** Whether the reply can be replayed as it is, in which case its placeholders are guarded from now on. */
  admit(reply: Json, placeholders: readonly string[]): boolean {
    const result = isObject(reply) ? reply.result : undefined;
    if (typeof result !== 'object' || result === null || hasMaskedKey(result as Json)) return false;
    for (const placeholder of placeholders) this.#placeholders.add(placeholder);
    return true;
  }

  /** A check may have read one in the record, so a failure is not known to be the agent's. */
  get fault(): Fault | undefined {
    const [first] = this.#placeholders;
    return first === undefined ? undefined : faultOver(first);
  }

  /** Changes the agent's copy of a result. */
  guard<Result>(result: Result, onRead: (fault: Fault) => void): Result {
    if (this.#placeholders.size === 0 || typeof result !== 'object' || result === null) return result;
    for (const [key, item] of Object.entries(result)) {
      const unknown = typeof item === 'string' && placeholdersIn(item).find((found) => this.#placeholders.has(found));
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
