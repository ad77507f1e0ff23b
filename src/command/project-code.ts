import { failCurrentConversation } from '../engine/slot.ts';
import { shorten } from '../redact/cut.ts';
import { claimProcess, isRunningConversations } from '../run/scheduler/blocked-loop.ts';
import { messageOf } from '../util/errors.ts';
import { watchSignals } from '../watchdog/watchdog.ts';
import { EXIT, exitWith } from './exit.ts';
import { interruption, interruptNow } from './interrupt.ts';
import { warn } from './output.ts';

const SHUTDOWN_MS = 3000;

let isContained = false;

/** Keeps the project's code from ending the run with a stray error, or from blocking Ctrl-C. */
export function containProjectCode(): void {
  if (isContained) return;
  isContained = true;
  claimProcess();
  watchSignals(interruptNow);
  interruption().addEventListener('abort', () => exitOnceIdle(isRunningConversations()));
  process.on('unhandledRejection', onStrayError).on('uncaughtException', onStrayError);
}

/** Conversations end within their own limits, but nothing limits an import that never finishes. */
function exitOnceIdle(wasBusy: boolean): void {
  setTimeout(
    () => (wasBusy ? exitOnceIdle(isRunningConversations()) : exitWith(EXIT.interrupted)),
    SHUTDOWN_MS,
  ).unref();
}

/** Node calls this in the async context in which the error arose. */
function onStrayError(cause: unknown): void {
  const message = `The agent or a tool left an error unhandled: ${shorten(messageOf(cause), 300)}`;
  if (!failCurrentConversation(new Error(message, { cause }))) warn(message);
}
