let isInside = false;

/**
 * Runs synchronous work whose use of `node:fs` is no part of the project's. Wrap what Sparring does for each file or
 * conversation in it: telling whose call it is costs the observer a stack trace otherwise.
 */
export function unobserved<T>(work: () => T): T {
  const wasInside = isInside;
  isInside = true;
  try {
    return work();
  } finally {
    isInside = wasInside;
  }
}

export function isUnobserved(): boolean {
  return isInside;
}
