import { caseIfAny } from './case.ts';

let guarded = false;

/** Makes `process.exit` throw inside a conversation. It would end the whole run, perhaps with the code for success. */
export function guardExit(): void {
  if (guarded) return;
  guarded = true;
  const { exit } = process;
  process.exit = (...code) => {
    if (caseIfAny()) throw new Error(`The agent or a tool called process.exit(${code.join()}).`);
    return exit.apply(process, code);
  };
}
