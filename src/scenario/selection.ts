import { escapeRegExp } from '../redact/secrets.ts';

/** `*` stands for anything. */
export function idPattern(pattern: string): RegExp {
  return new RegExp(`^${pattern.split('*').map(escapeRegExp).join('.*')}$`, 's');
}
