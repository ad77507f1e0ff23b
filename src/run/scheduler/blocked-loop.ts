import { currentSlot, leaveSlot, type Slot } from '../../engine/slot.ts';
import { type Blocker, watchEventLoop } from '../../watchdog/watchdog.ts';

/** Holds conversations, and has to mend them when code is stopped. */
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

/** Stops the user's code when it blocks the event loop. Returns the way to say that there is nothing left to mend. */
export function guardEventLoop(holder: Recoverable): () => void {
  active.add(holder);
  watchEventLoop(findBlocker);
  return () => active.delete(holder);
}

export function isHoldingConversations(): boolean {
  return active.size > 0;
}

function findBlocker(): Blocker | undefined {
  const slot = currentSlot();
  const [holder] = active;
  const suspect = slot ?? (ownsProcess && holder && isOnlyUserCodeRunning() ? holder : undefined);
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
