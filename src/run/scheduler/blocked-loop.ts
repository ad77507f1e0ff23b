import { currentSlot, leaveSlot, type Slot } from '../../engine/slot.ts';
import { type Blocker, watchEventLoop } from '../../watchdog/watchdog.ts';

/** Runs conversations, and has to recover them after blocking code is terminated. */
export interface Recoverable {
  readonly seconds: number;
  /** `culprit` is undefined for code that belongs to no conversation, such as a server started on import. */
  recover(culprit: Slot | undefined, wasInterrupted: boolean): void;
}

/** Where this package's code is, as stack traces spell it. */
const OWN_FOLDER = new URL('.', import.meta.url).href;
const MAX_FRAMES = 200;

const active = new Set<Recoverable>();
let ownsProcess = false;

/** Says that whatever else runs in this process is the project's code, which a library cannot assume. */
export function claimProcess(): void {
  ownsProcess = true;
}

/** Stops the user's code when it blocks the event loop. Call the result when no conversation is left to recover. */
export function guardEventLoop(scheduler: Recoverable): () => void {
  active.add(scheduler);
  watchEventLoop(findBlocker);
  return () => active.delete(scheduler);
}

export function isRunningConversations(): boolean {
  return active.size > 0;
}

function findBlocker(): Blocker | undefined {
  const slot = currentSlot();
  const [scheduler] = active;
  const suspect = slot ?? (ownsProcess && scheduler && isOnlyUserCodeRunning() ? scheduler : undefined);
  return (
    suspect && {
      key: suspect,
      limitMs: suspect.seconds * 1000,
      leaveContext: leaveSlot,
      onStopped(wasInterrupted) {
        for (const other of [...active]) other.recover(slot, wasInterrupted);
      },
    }
  );
}

function isOnlyUserCodeRunning(): boolean {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = MAX_FRAMES;
  const frames = String(new Error().stack).split('\n');
  Error.stackTraceLimit = stackTraceLimit;
  // The probe's own frames come first, down to the expression that called it.
  const interrupted = frames.slice(frames.findIndex((frame) => /^\s*at <anonymous>:/.test(frame)) + 1);
  const outsideNode = interrupted.filter((frame) => !/[ (]node:|^\s*at async /.test(frame));
  return outsideNode.length > 0 && !outsideNode.some((frame) => frame.includes(OWN_FOLDER));
}
