import type { WebSocket } from 'ws';
import { LateWait } from '../late-wait.ts';

const MAX_OPEN = 256;
const LINGER_MS = 10_000;

/** Sockets whose conversation is over. Without `done`, only a further frame shows that an answer was not whole. */
export class LingeringSockets {
  readonly late = new LateWait();
  /** Oldest first. */
  readonly #timers = new Map<WebSocket, NodeJS.Timeout>();
  /** Some answer was several frames, so any other may be too. */
  hasSeenStray = false;

  add(socket: WebSocket): void {
    if (socket.readyState !== socket.OPEN) return;
    this.#timers.set(socket, setTimeout(this.close, LINGER_MS, socket).unref());
    socket.once('close', () => this.close(socket));
    const [oldest] = this.#timers.keys();
    if (oldest && this.#timers.size > MAX_OPEN) this.close(oldest);
  }

  readonly close = (socket: WebSocket): void => {
    clearTimeout(this.#timers.get(socket));
    this.#timers.delete(socket);
    socket.close(1000);
  };

  async settle(signal: AbortSignal): Promise<undefined> {
    await this.late.wait(signal, () => {
      if (this.hasSeenStray) this.late.noteAnswer(undefined);
      return this.#timers.size > 0;
    });
    this.closeAll();
  }

  closeAll(): void {
    for (const socket of this.#timers.keys()) this.close(socket);
  }
}
