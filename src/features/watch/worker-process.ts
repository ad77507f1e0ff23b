import { type ChildProcess, fork } from 'node:child_process';
import { settlesWithin } from '../../util/async.ts';
import { type RunRequest, WORKER_VARIABLE, type WorkerMessage } from './protocol.ts';

const HAS_GROUPS = process.platform !== 'win32';
/** Time for a run that is cut off to run its teardown hooks, save its recordings and stop the agent's server. */
const STOP_MS = 8000;
/** A worker that has not begun its conversations has nothing to clean up. */
const STOP_IDLE_MS = 300;

/** A process that starts ahead of time, and makes one run when it is asked to. */
export class WorkerProcess {
  /** Resolves to its exit code or signal, once all that it started has been ended too. */
  readonly ended: Promise<number | string>;
  hasStarted = false;
  wasStopped = false;
  readonly #child: ChildProcess;
  readonly #ready: Promise<unknown>;

  constructor() {
    const [script = '', ...args] = process.argv.slice(1);
    // In a group of its own, what the agent's code starts can be ended with it.
    const child = fork(script, args, {
      env: { ...process.env, [WORKER_VARIABLE]: '1' },
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      serialization: 'advanced',
      detached: HAS_GROUPS,
    });
    this.#child = child;
    this.#ready = new Promise((resolve) => child.once('message', resolve));
    this.ended = new Promise((resolve) => {
      child.on('error', ({ message }) => child.pid === undefined && resolve(message));
      child.on('exit', () => this.#killGroup());
      child.on('close', (code, signal) => resolve(code ?? signal ?? 0));
    });
  }

  get hasEnded(): boolean {
    return !this.#child.connected;
  }

  run(request: RunRequest, onMessage: (message: WorkerMessage) => void): void {
    this.#child.on('message', (message: WorkerMessage) => {
      this.hasStarted ||= message.type === 'started';
      onMessage(message);
    });
    void this.#ready.then(() => this.#child.connected && this.#child.send(request));
  }

  async stop(): Promise<void> {
    if (!this.wasStopped) this.#child.kill('SIGTERM');
    this.wasStopped = true;
    if (!(await settlesWithin(this.ended, this.hasStarted ? STOP_MS : STOP_IDLE_MS))) this.#child.kill('SIGKILL');
    await this.ended;
  }

  #killGroup(): void {
    try {
      if (HAS_GROUPS && this.#child.pid) process.kill(-this.#child.pid, 'SIGKILL');
    } catch {
      // The group has ended already.
    }
  }
}
