import { exitProcess, guardExit } from '../engine/guard-exit.ts';
import { EXIT } from './exit.ts';
import { note } from './output.ts';

/** Ends the process with this code, whatever the project's own exit listeners do. */
export function exitWith(code: number): never {
  const retryUndecided = (): void => {
    process.exitCode = code;
  };
  process.on('exit', retryUndecided);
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
