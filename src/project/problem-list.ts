import { type Document, problemAt } from '../config/document.ts';
import type { Path } from '../config/place.ts';
import { InputError, type Problem } from '../util/errors.ts';

/** Gathers the problems of several loading steps, so that they are reported together. */
export class ProblemList {
  readonly problems: Problem[] = [];
  readonly #document: Document;

  constructor(document: Document) {
    this.#document = document;
  }

  add(path: Path, message: string): void {
    this.problems.push(problemAt(this.#document, path, message));
  }

  /** A problem that names no file of its own is placed at `path` in the project file. */
  async attempt<T>(path: Path, step: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) {
        if (problem.file) this.problems.push(problem);
        else this.add(problem.field ? [...path, problem.field] : path, problem.message);
      }
      return undefined;
    }
  }

  throwIfAny(): void {
    if (this.problems.length > 0) throw new InputError(this.problems);
  }
}
