import { syncBuiltinESMExports } from 'node:module';

/** The real `process.exit`, for the one place that may end the process. */
export const exitProcess: (code?: number) => never = process.exit.bind(process);

const refusals = new Set<(error: Error) => boolean>();

/**
 * Makes `process.exit` throw wherever `refuses` says so. It would end the whole run, perhaps with the code for
 * success. `refuses` is given the error, so that it can fail a conversation whose agent catches it.
 */
export function guardExit(refuses: (error: Error) => boolean): void {
  if (refusals.size === 0) {
    const { exit } = process;
    process.exit = (...code) => {
      const error = new Error(`The project's code called process.exit(${code.join()}).`);
      if ([...refusals].filter((refusal) => refusal(error)).length > 0) throw error;
      return exit.apply(process, code);
    };
    // For `import { exit } from 'node:process'`.
    syncBuiltinESMExports();
  }
  refusals.add(refuses);
}
