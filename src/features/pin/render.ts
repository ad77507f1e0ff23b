import { relative } from 'node:path';
import type { CommandReply, NextStep } from '../../command/command.ts';
import { lines, paint } from '../../format/terminal.ts';
import { counted, shellWord } from '../../util/text.ts';
import type { Pin } from './pin.ts';

export function replyAboutPin(pin: Pin): Required<Pick<CommandReply, 'text' | 'next'>> {
  const { id, status, from, notes } = pin;
  const file = relative(process.cwd(), pin.file);
  const run: NextStep = ['Run it', `sparring run --scenario ${shellWord(id)}`];
  if (status === 'in_suite') return { text: `This conversation is already pinned as ${id}, in ${file}.`, next: [run] };
  return {
    text: lines(
      paint('bold', `${status === 'draft' ? 'Drafted' : 'Pinned'} ${id} in ${file}`),
      `It replays ${pin.lines} of the user's ${counted(pin.messages, 'message')} while the agent answers as it did, and then the simulated user goes on.`,
      from.passed === false && 'The conversation failed, and what the agent did is no part of the goal.',
      ...notes.map((note) => paint('yellow', note)),
    ),
    next: status === 'draft' ? [['It is not in the suite yet. Read it, then move it to your scenarios.']] : [run],
  };
}
