let isInside = false;

/**
 * Hides synchronous work from the observer of `node:fs`. Use it for Sparring's own frequent file operations, which
 * would each cost a stack trace to tell from the project's.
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
