import { stringifySafely } from '../redact/secrets.ts';
import { isObject } from '../util/json.ts';

/** Under these keys lies what users wrote or what is stored, which keeps its own spelling. */
const VERBATIM = new Set([
  'scenario',
  'record',
  'result',
  'args',
  'facts',
  'context',
  'state',
  'call',
  'reply',
  'events',
]);

/** A report as `--json` prints it. Key a report by users' own names only through a list, or they will be respelt. */
export function toJsonText(report: unknown): string {
  return stringifySafely(snakeCased(report), 2);
}

function snakeCased(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(snakeCased);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      VERBATIM.has(key) ? item : snakeCased(item),
    ]),
  );
}
