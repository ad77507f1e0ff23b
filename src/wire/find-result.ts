import { isDeepStrictEqual } from 'node:util';
import type { CallItem, Item } from './items.ts';

/** The index of a call's result. Some servers use an id again, so the call beside it must be the same one. */
export function findResult(call: CallItem, items: readonly Item[]): number {
  const isOwn = (item: Item): boolean =>
    item.kind === 'call' && item.id === call.id && item.name === call.name && isDeepStrictEqual(item.args, call.args);
  const asked = items.findLastIndex(isOwn);
  const hasOther =
    asked < 0 && items.some((item) => item.kind === 'call' && item.id === call.id && item.name !== call.name);
  if (hasOther) return -1;
  const isResult = (item: Item): boolean => item.kind === 'result' && item.id === call.id;
  return asked < 0 ? items.findLastIndex(isResult) : items.findIndex((item, index) => index > asked && isResult(item));
}
