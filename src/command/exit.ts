export const EXIT = { done: 0, failed: 1, badInput: 2, insufficient: 3, interrupted: 130 } as const;

let decided: number = EXIT.done;

/** Kept apart from `process.exitCode`, which the project's code can set too. */
export function setExitCode(code: number = EXIT.done): void {
  decided = code;
}

export function decidedExitCode(): number {
  return decided;
}
