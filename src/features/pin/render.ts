import { relative } from 'node:path';
import type { CommandReply } from '../../command/command.ts';
import { lines, paint } from '../../format/terminal.ts';
import type { Pin } from './pin.ts';
import { describePin } from './sentences.ts';

export function replyAboutPin(pin: Pin): Required<Pick<CommandReply, 'text' | 'next'>> {
  const { headline, details, next } = describePin(pin, relative(process.cwd(), pin.file));
  return {
    text: lines(paint('bold', headline), ...details, ...pin.notes.map((note) => paint('yellow', note))),
    next: [next],
  };
}
