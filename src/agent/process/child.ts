import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers';
import { stripVTControlCharacters } from 'node:util';
import { shorten, sliceText } from '../../redact/cut.ts';
import { withoutSecrets } from '../../redact/secrets.ts';
import { settlesWithin } from '../../util/async.ts';

const IS_WINDOWS = process.platform === 'win32';
const STOP_SECONDS = 3;
/** Reads a pipe that closes when Sparring ends, however it ends, and then stops the command's whole process group. */
const GUARD = `(trap '' TERM; read _ <&3; kill -TERM 0; sleep ${STOP_SECONDS}; kill -KILL 0) </dev/null >/dev/null 2>&1 &
exec 3<&-`;
/** Python holds back its output when that is a pipe, and on Windows does not write UTF-8. */
const PYTHON = { PYTHONUNBUFFERED: '1', PYTHONUTF8: '1' };
const KEPT_LINES = 15;
const MAX_LINE_LENGTH = 16 * 2 ** 20;

export interface ChildOptions {
  cwd: string;
  env?: Record<string, string | undefined>;
  /** Gets each line of stdout. Return true to keep one out of `lastOutput`. */
  takeLine?(line: string): boolean | undefined;
}

export interface Exit {
  /** As a shell gives it: 128 more than the number of a signal that ended the process. */
  code: number;
  /** Such as "exited with code 1". */
  description: string;
}

/** A shell command, with all the processes that it starts. */
export class Child {
  /** Resolves once its last output has been read. */
  readonly exited: Promise<Exit>;
  readonly #process: ChildProcess;
  readonly #outputClosed: Promise<unknown>;
  readonly #lines: string[] = [];
  /** What each stream has written since its last line end. */
  readonly #unended = new Map<Readable, string>();
  #stopping: Promise<void> | undefined;

  constructor(command: string, { cwd, env, takeLine }: ChildOptions) {
    const child = spawn(IS_WINDOWS ? command : `${GUARD}\n${command}`, {
      cwd,
      env: { ...PYTHON, ...process.env, ...env },
      shell: true,
      detached: !IS_WINDOWS,
      windowsHide: true,
      stdio: IS_WINDOWS ? 'pipe' : ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    this.#process = child;
    // A write to a process that has died fails, and its exit says why.
    child.stdin?.on('error', () => {});
    this.#outputClosed = Promise.all([this.#readLines(child.stdout, takeLine), this.#readLines(child.stderr)]);
    this.exited = new Promise<Exit>((resolve) => {
      child.on('error', ({ message }) => resolve({ code: 127, description: `could not start in ${cwd} (${message})` }));
      child.on('exit', (code, signal) =>
        resolve({
          code: code ?? (signal === 'SIGKILL' ? 137 : signal === 'SIGTERM' ? 143 : 1),
          description: signal ? `was ended by ${signal}` : `exited with code ${code}`,
        }),
      );
    }).then(async (exit) => {
      await settlesWithin(this.#outputClosed, 200);
      return exit;
    });
  }

  writeLine(line: string): void {
    const { stdin } = this.#process;
    // Turns that begin together share one write.
    if (stdin?.writableCorked === 0) {
      stdin.cork();
      setImmediate(() => stdin.uncork());
    }
    stdin?.write(`${line}\n`);
  }

  endInput(): void {
    this.#process.stdin?.end();
  }

  get lastLine(): string {
    return this.#lines.at(-1) ?? '';
  }

  /** A sentence and lines for the end of a message. */
  lastOutput(): string {
    const lines = [...this.#lines, ...[...this.#unended.values()].filter((text) => text.trim())].slice(-KEPT_LINES);
    const shown = lines.map(
      (line) => `  ${shorten(stripVTControlCharacters(withoutSecrets(sliceText(line, 0, 4000))), 300)}`,
    );
    return lines.length === 0 ? 'It printed nothing.' : `Its last output:\n${shown.join('\n')}`;
  }

  /** Asks all of its processes to end, and kills those that do not. */
  stop(): Promise<void> {
    this.#stopping ??= this.#stop();
    return this.#stopping;
  }

  async #stop(): Promise<void> {
    this.endInput();
    this.#signal('SIGTERM');
    await settlesWithin(this.#outputClosed, STOP_SECONDS * 1000);
    this.#signal('SIGKILL');
    await this.exited;
    for (const stream of this.#process.stdio) stream?.destroy();
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.#process;
    if (pid === undefined) return;
    try {
      if (IS_WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
      else process.kill(-pid, signal);
    } catch {
      // The group has ended already.
    }
  }

  #readLines(stream: Readable | null, takeLine?: ChildOptions['takeLine']): Promise<void> | undefined {
    const onLine = (line: string): void => {
      if (line.trim() === '' || takeLine?.(line)) return;
      if (this.#lines.push(sliceText(line, 0, 4000).trimEnd()) > KEPT_LINES) this.#lines.shift();
    };
    stream?.setEncoding('utf8').on('data', (text: string) => {
      const lines = text.split('\n');
      lines[0] = (this.#unended.get(stream) ?? '') + lines[0];
      const rest = lines.pop() ?? '';
      if (rest.length > MAX_LINE_LENGTH) lines.push('(A line of over 16 MiB was dropped.)');
      this.#unended.set(stream, rest.length > MAX_LINE_LENGTH ? '' : rest);
      lines.forEach(onLine);
    });
    return new Promise((resolve) =>
      stream?.on('close', () => {
        onLine(this.#unended.get(stream) ?? '');
        this.#unended.delete(stream);
        resolve();
      }),
    );
  }
}
