import { codeOf } from './source/code.ts';

/** Of these modules and all of the user's code that they import, whatever its comments, formatting or location. */
export function sourceDigest(entryFiles: readonly string[]): string {
  return codeOf(entryFiles).digest;
}
