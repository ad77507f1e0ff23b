import { existsSync, readFileSync } from 'node:fs';
import { digestText } from './digest.ts';

const STAMP = /^# Written by `sparring [^`]+` \((?:(.*), )?(\w+)\)\. Once edited, it is never overwritten\.\n/;

export interface StampedFile {
  text: string;
  /** What the command noted in the first line. */
  detail?: string;
  /** Also true of a file that no command wrote. */
  isEdited: boolean;
}

/** YAML under a first line with its digest, by which the command later tells whether someone has edited it. */
export function stamp(command: string, body: string, detail?: string): string {
  const inside = [detail, digestText(body)].filter(Boolean).join(', ');
  return `# Written by \`sparring ${command}\` (${inside}). Once edited, it is never overwritten.\n${body}`;
}

/** Undefined when there is no such file. Changed line ends do not count as an edit, as git converts them. */
export function readStamped(path: string): StampedFile | undefined {
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  const [header = '', detail, digest] = STAMP.exec(text) ?? [];
  return { text, detail, isEdited: digest !== digestText(text.slice(header.length)) };
}
