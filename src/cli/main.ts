#!/usr/bin/env node
import { CommanderError } from 'commander';
import { decidedExitCode, EXIT, exitWith, guardEnding, setExitCode } from '../command/exit.ts';
import { wasInterrupted } from '../command/interrupt.ts';
import { note, print, setStatusLine, wasOutputLost } from '../command/output.ts';
import { toJsonText } from '../format/json.ts';
import { InputError, isSystemError, messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { addRemedy } from '../util/files.ts';
import { expectOneProject } from '../util/project-scope.ts';
import { limitHeapGrowth } from './heap.ts';
import { programFor } from './program.ts';

const args = process.argv.slice(2);

async function explain(error: unknown): Promise<number> {
  addRemedy(error);
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) return EXIT.done;
  const isBadInput = error instanceof InputError;
  const isBug = error instanceof Error && !isBadInput && !(error instanceof Fault) && !isSystemError(error);
  // Commander has printed its own message.
  if (!isUsage) note((isBug && error.stack) || messageOf(error));
  const problems = isBadInput ? error.problems : [];
  if (args.includes('--json')) await print(`${toJsonText({ error: messageOf(error), problems })}\n`);
  return isBadInput || isUsage ? EXIT.badInput : EXIT.insufficient;
}

guardEnding();
expectOneProject();
limitHeapGrowth();
try {
  await (await programFor(args)).parseAsync(args, { from: 'user' });
} catch (error) {
  const exitCode = await explain(error);
  setExitCode(wasInterrupted() ? EXIT.interrupted : exitCode);
}
setStatusLine('');
await Promise.all([print(''), new Promise((resolve) => process.stderr.write('', resolve))]);
// A timer or a socket that the agent left behind must not keep the process alive.
exitWith(decidedExitCode() || (wasOutputLost() ? EXIT.insufficient : EXIT.done));
