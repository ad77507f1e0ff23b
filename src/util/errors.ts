/** One thing that is wrong with what the user wrote. */
export interface Problem {
  message: string;
  file?: string;
  line?: number;
  /** A path into the document, such as `constraints[0].checker`. */
  field?: string;
}

/** Bad input or usage: exit code 2. It carries every problem found, so that one round of edits fixes them all. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly problems: readonly Problem[];

  constructor(problems: string | Problem | readonly Problem[], options?: ErrorOptions) {
    const list = typeof problems === 'string' ? [{ message: problems }] : [problems].flat();
    super(list.map(describeProblem).join('\n'), options);
    this.problems = list;
  }
}

function describeProblem({ file, line, field, message }: Problem): string {
  const place = file && line ? `${file}:${line}` : file;
  return [place, field, message].filter(Boolean).join(': ');
}

/** A failure of the machine, such as a full disk or a missing permission. */
export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && 'syscall' in error;
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  if (typeof error !== 'object' || error === null) return String(error);
  if ('message' in error && typeof error.message === 'string') return error.message;
  return 'toString' in error ? String(error) : 'An object with no message was thrown.';
}
