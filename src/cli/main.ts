#!/usr/bin/env node
import { CommanderError } from 'commander';
import { InputError, isSystemError, messageOf } from '../base/errors.ts';
import { Fault } from '../base/fault.ts';
import { toJsonText } from '../report/json.ts';
import { EXIT } from './exit.ts';
import { wasInterrupted } from './interrupt.ts';
import { note, print, setStatusLine } from './output.ts';
import { programFor } from './program.ts';

const args = process.argv.slice(2);

async function explain(error: unknown): Promise<number> {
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

// `sparring runs export | head` has had all that it wants.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? EXIT.done : EXIT.insufficient),
);

try {
  await (await programFor(args)).parseAsync(args, { from: 'user' });
} catch (error) {
  const exitCode = await explain(error);
  process.exitCode = wasInterrupted() ? EXIT.interrupted : exitCode;
}
setStatusLine('');
await Promise.all([print(''), new Promise((resolve) => process.stderr.write('', resolve))]);
// A timer or a socket that the agent left behind must not keep the process alive.
process.exit();
