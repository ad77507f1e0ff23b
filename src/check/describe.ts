import { truncate } from '../redact/cut.ts';
import type { Json } from '../util/json.ts';
import { type FieldDifference, isCondition } from './match.ts';

const LONGEST = 120;
const MAX_DIFFERENCES = 3;

/** A value as a reason shows it: on one line, and short. */
export function show(value: unknown): string {
  const text = typeof value === 'string' && value.trim() ? value.replace(/\s+/g, ' ') : String(JSON.stringify(value));
  return truncate(text, LONGEST).toWellFormed();
}

export function quote(text: string): string {
  return `"${show(text)}"`;
}

export const NEAR_MATCH_ADVICE =
  'That is nearly the same. For a list, say { in_order: [...] } or { any_order: [...] }. Otherwise write the value just as the call has it, or use one_of, includes or matches.';

/** Such as "depart 2026-05-07, not 2026-05-06". */
export function describeDifferences(differences: readonly FieldDifference[]): string {
  const shown = differences.slice(0, MAX_DIFFERENCES).map(describeDifference);
  const more = differences.length - shown.length;
  return [...shown, ...(more > 0 ? [`${more} more that differ`] : [])].join(', and ');
}

function describeDifference({ path, wanted, found }: FieldDifference): string {
  if (found === undefined) return `no ${path} (wanted: ${describeWanted(wanted)})`;
  if (wanted === null || isCondition(wanted)) return `${path} ${show(found)} (wanted: ${describeWanted(wanted)})`;
  return `${path} ${show(found)}, not ${show(wanted)}`;
}

function describeWanted(wanted: Json): string {
  if (wanted === null) return 'none';
  if (!isCondition(wanted)) return show(wanted);
  return Object.entries(wanted)
    .map(([operator, operand]) => `${operator.replace('_', ' ')} ${show(operand)}`)
    .join(' and ');
}
