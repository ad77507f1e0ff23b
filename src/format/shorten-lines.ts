import { shorten } from '../redact/cut.ts';

const MAX_LINES = 20;
const MAX_LINE_LENGTH = 600;

/** Shortens an error's message but keeps its lines, because a setting that it suggests is pasted as YAML. */
export function shortenLines(message: string, indent = ''): string {
  return message
    .split('\n', MAX_LINES)
    .map((line) => (line.startsWith('  ') ? '  ' : '') + shorten(line.trim(), MAX_LINE_LENGTH))
    .join(`\n${indent}`);
}
