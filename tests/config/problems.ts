import { InputError } from '../../src/util/errors.ts';

/** The problems that an action is refused with, as they are printed. */
export async function problemsOf(action) {
  try {
    await action();
  } catch (error) {
    if (error instanceof InputError) return error.problems.map((problem) => new InputError(problem).message);
    throw error;
  }
  throw new Error('The input was accepted.');
}
