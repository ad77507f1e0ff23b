import { decoded } from '../util/exact-json.ts';
import type { Fields } from './fields.ts';
import type { WireFormat } from './format.ts';

function toChatMessage({ from, value }: Fields): Fields | undefined {
  if (typeof from !== 'string' || value === undefined) return undefined;
  if (from !== 'function_call') return { role: from, content: value };
  return { role: 'assistant', tool_calls: [decoded(value)].flat() };
}

export const shareGpt: WireFormat = { toChatMessage };
