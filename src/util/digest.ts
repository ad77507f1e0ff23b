import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** 64 bits of SHA-256: short enough to read in a diff, and far from colliding within one project. */
export function digestText(text: string): string {
  return hash('sha256', text, 'hex').slice(0, 16);
}

/** The digest of a JSON value, whatever its key order. */
export function digest(value: unknown): string {
  try {
    return digestText(canonicalize(value) ?? '');
  } catch (error) {
    // Text that was cut in the middle of an emoji has no canonical form until the half is replaced.
    if (!String(error).includes('surrogate')) throw error;
    return digest(JSON.parse(JSON.stringify(value).replace(/(?<!\\)((?:\\\\)*)\\ud[89a-f]../g, '$1\ufffd')));
  }
}
