import { exitProcess, guardExit } from '../engine/guard-exit.ts';
import { note } from './output.ts';
export const EXIT = { done: 0, failed: 1, badInput: 2, insufficient: 3, interrupted: 130 } as const;

let decided: number = EXIT.done;

/** Kept apart from `process.exitCode`, which the project's code can set too. */
export function setExitCode(code: number = EXIT.done): void {
  decided = code;
}

export function decidedExitCode(): number {
  return decided;
}

export const GATE_EXIT = { PASS: EXIT.done, FAIL: EXIT.failed, INSUFFICIENT_EVIDENCE: EXIT.insufficient };

/** Ends the process with this code, whatever the project's own exit listeners do. */
export function exitWith(code: number): never {
  const restoreCode = (): void => {
    process.exitCode = code;
  };
  process.on('exit', restoreCode);
  try {
    exitProcess(code);
  } catch {
    // A listener threw. The second call runs none.
  }
  return exitProcess(code);
}

/** From now on the process ends only through `exitWith`, so that exit 0 only ever follows a finished command. */
export function guardEnding(): void {
  guardExit(() => true);
  process.on('beforeExit', () => {
    note(
      "The command cannot finish: it is waiting for a promise that nothing will settle. Look for one that the project's modules await on import; otherwise this is a bug in Sparring.",
    );
    exitWith(EXIT.insufficient);
  });
}
