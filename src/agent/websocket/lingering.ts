import type { WebSocket } from 'ws';
import { LateWait } from '../late-wait.ts';

const MAX_OPEN = 256;
const MIN_LINGER_MS = 10_000;

/** Sockets whose conversation is over. Without `done`, only a further frame shows that an answer was not whole. */
export class LingeringSockets {
  readonly late: LateWait;
  readonly #lingerMs: number;
  /** Oldest first. */
  readonly #timers = new Map<WebSocket, NodeJS.Timeout>();
  /** Some answer was several frames, so any other may be too. */
  hasSeenStray = false;

  constructor(lateWaitSeconds: number) {
    this.late = new LateWait(lateWaitSeconds);
    this.#lingerMs = Math.max(MIN_LINGER_MS, lateWaitSeconds * 1000);
  }

  add(socket: WebSocket): void {
    if (socket.readyState !== socket.OPEN) return;
    this.#timers.set(socket, setTimeout(this.close, this.#lingerMs, socket).unref());
    socket.once('close', () => this.close(socket));
    const [oldest] = this.#timers.keys();
    if (oldest && this.#timers.size > MAX_OPEN) this.close(oldest);
  }

  readonly close = (socket: WebSocket): void => {
    clearTimeout(this.#timers.get(socket));
    this.#timers.delete(socket);
    socket.close(1000);
  };

  async settle(signal: AbortSignal): Promise<void> {
    await this.late.wait(signal, () => {
      if (this.hasSeenStray) this.late.noteActivity();
      return this.#timers.size > 0;
    });
    this.closeAll();
  }

  closeAll(): void {
    for (const socket of this.#timers.keys()) this.close(socket);
  }
}
