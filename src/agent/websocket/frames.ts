import { parseEvent, type StreamEvent } from '../../net/server-events.ts';
import { shorten } from '../../redact/cut.ts';
import { AgentError, InfrastructureError } from '../../tools/infrastructure.ts';
import { Fault } from '../../util/fault.ts';
import type { AdapterHost } from '../adapter.ts';
import { NoAnswer } from '../answer.ts';
import { findFailure } from '../http/failures.ts';

const CONTROL_FRAME = /^(?:ping|pong|heartbeat|keep_?alive|ack|connect(?:ed|ion\w*)|ready|typing\w*|status|progress)$/i;

/** Groups a socket's frames into answers. */
export class FrameReader {
  /** Those of the latest turn. */
  frames: StreamEvent[] = [];
  isOver = false;
  /** Gets a frame that came when no answer was due. */
  onStray: (fault: Fault) => void;
  readonly #done: string | undefined;
  #turn: { resolve(frames: StreamEvent[]): void; reject(error: Error): void } | undefined;
  #closedBy: Error | undefined;

  constructor(host: AdapterHost, done?: string) {
    this.onStray = host.fail;
    this.#done = done;
  }

  next(): Promise<StreamEvent[]> {
    this.frames = [];
    return new Promise((resolve, reject) => {
      if (this.#closedBy) reject(this.#closedBy);
      else this.#turn = { resolve, reject };
    });
  }

  readonly onFrame = (text: string): void => {
    const frame = parseEvent(text);
    const isLast = this.#done === undefined || frame.kind === this.#done || text === this.#done;
    if (this.isOver || (CONTROL_FRAME.test(frame.kind) && frame.kind !== this.#done)) return;
    if (!this.#turn) return void this.onStray(strayFrame(text));
    if (text !== this.#done) this.frames.push(frame);
    // A failure ends the conversation, although the frame that ends the turn may still follow.
    this.isOver = !isLast && findFailure(frame, { status: 200, headers: {}, text }) !== undefined;
    if (!isLast && !this.isOver) return;
    this.#turn.resolve(this.frames);
    this.#turn = undefined;
  };

  readonly onClose = (error: Error, isClean: boolean): void => {
    // Between turns, a server may drop a connection that was idle while the simulated user thought.
    const wasIdle = !this.#turn && error instanceof AgentError;
    this.#closedBy = !wasIdle ? error : isClean ? new NoAnswer() : new InfrastructureError(error.message);
    this.#turn?.reject(error);
  };
}

function strayFrame(text: string): Fault {
  const message = `The agent sent a frame when no answer was due: ${shorten(text, 200)}\nIf an answer is several frames, name the last in system.websocket.done. If the agent greets, write speaks_first: true.`;
  return new Fault('infrastructure_error', message, { errorCode: 'bad_setup' });
}
