import { Fault } from '../util/fault.ts';
import type { Case } from './case.ts';
import { valueAt } from './path.ts';

/** What `{now}`, `{context.…}` and `{options.…}` stand for. A missing one is more often a typo than meant. */
export function caseValue({ id, now, context, options }: Case, name: string): unknown {
  const value = name === 'now' ? now.toISOString() : valueAt({ context, options }, name);
  if (value !== undefined) return value;
  const message = `The system uses {${name}}, which has no value in the scenario ${id}. Give it one, or null for none.`;
  throw new Fault('infrastructure_error', message, { halts: 'bad_input' });
}

export function asText(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
