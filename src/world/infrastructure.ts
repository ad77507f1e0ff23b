import { isObject } from '../base/json.ts';

// A registered symbol, because the user's module may have loaded another copy of this package.
const BRAND = Symbol.for('sparring.InfrastructureError');
const BUSY_STATUSES: readonly unknown[] = [429, 502, 503, 504, 529];
const DEEPEST_CAUSE = 8;

/** Throw this from an agent or a tool to say that something beneath it failed. The conversation starts again. */
export class InfrastructureError extends Error {
  override readonly name = 'InfrastructureError';
  readonly [BRAND] = true;
}

/** Reads the shapes that fetch, axios, got and the providers' SDKs throw, and never the wording of a message. */
export function isInfrastructureError(error: unknown, depth = 0): boolean {
  if (!isObject(error) || depth > DEEPEST_CAUSE) return false;
  if (BRAND in error || error.code === 'ECONNREFUSED') return true;
  if (BUSY_STATUSES.includes(error.status ?? error.statusCode)) return true;
  const nested = [error.cause, error.response, error.lastError, Array.isArray(error.errors) && error.errors[0]];
  return nested.some((inner) => isInfrastructureError(inner, depth + 1));
}
