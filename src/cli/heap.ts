const CHECK_EVERY_MS = 25;
const MEBIBYTE = 2 ** 20;
/** Each flag is set once both halves of the young generation have grown to its size. */
const LIMITS = [
  // This has to come before the first full collection, which sets the size at which the next one runs.
  { youngBytes: 16 * MEBIBYTE, flag: '--heap-growing-percent=70' },
  // Node 20's own limit. Later versions go on to four times as much.
  { youngBytes: 32 * MEBIBYTE, flag: '--semi-space-growth-factor=1' },
];

/**
 * Keeps a long command's memory in proportion to what it uses. On a large machine, V8 lets garbage pile up to four
 * times the live heap. Quick commands are left alone, because a changed flag voids the compiled cache of Node's modules.
 */
export function limitHeapGrowth(): void {
  const pending = new Set(LIMITS);
  const timer = setInterval(() => {
    const { getHeapSpaceStatistics, setFlagsFromString } = process.getBuiltinModule('node:v8');
    const size = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space')?.space_size ?? 0;
    for (const limit of pending) {
      if (size < limit.youngBytes) continue;
      setFlagsFromString(limit.flag);
      pending.delete(limit);
    }
    if (pending.size === 0) clearInterval(timer);
  }, CHECK_EVERY_MS).unref();
}
