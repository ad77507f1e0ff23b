const CHECK_EVERY_MS = 100;
/** Node 20's own limit, for both halves of the young generation. Later versions go on to four times as much. */
const MAX_YOUNG_BYTES = 32 * 2 ** 20;

/**
 * Keeps a long command's memory in proportion to what it uses. On a large machine, V8 lets garbage pile up to four
 * times the live heap. Quick commands are left alone, because a changed flag voids the compiled cache of Node's modules.
 */
export function limitHeapGrowth(): void {
  const timer = setInterval(() => {
    const { getHeapSpaceStatistics, setFlagsFromString } = process.getBuiltinModule('node:v8');
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    if (!young || young.space_size < MAX_YOUNG_BYTES) return;
    clearInterval(timer);
    setFlagsFromString('--heap-growing-percent=70 --semi-space-growth-factor=1');
  }, CHECK_EVERY_MS).unref();
}
