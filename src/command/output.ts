import { paint, printable } from '../format/terminal.ts';
import { withoutSecrets } from '../redact/secrets.ts';

const writeOut = process.stdout.write.bind(process.stdout);
const warned = new Set<string>();
const MAX_WARNINGS = 20;
let statusLine = '';
let isOutputLost = false;

// A reader that has gone, as in `| head`, has had all that it wants. The command still finishes, for its exit code.
process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
  isOutputLost ||= code !== 'EPIPE' && code !== 'ECONNRESET';
});
process.stderr.on('error', () => {});

/** Whether stdout failed for another reason than a closed pipe, such as a full disk. */
export function wasOutputLost(): boolean {
  return isOutputLost;
}

/** What the user's own modules log goes to stderr, so that stdout holds the result alone. */
export function reserveStdout(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}

/** Resolves once the text has been handed over, so that a pipe sets the pace and an exit cuts nothing off. */
export function print(text: string): Promise<void> {
  return new Promise((resolve) => void writeOut(text, () => resolve()));
}

/** A line of progress or advice, on stderr. */
export function note(text: string): void {
  process.stderr.write(`${statusLine && '\r\x1b[K'}${printable(withoutSecrets(text))}\n${statusLine}`);
}

export function warn(message: string): void {
  if (warned.has(message) || warned.size >= MAX_WARNINGS) return;
  warned.add(message);
  note(`${paint('yellow', 'Warning:')} ${message}`);
}

/** The line at the bottom of a terminal that is redrawn as a run goes. */
export function setStatusLine(text: string): void {
  if (text || statusLine) process.stderr.write(`\r\x1b[K${text}`);
  statusLine = text;
}
