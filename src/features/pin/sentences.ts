import type { NextStep } from '../../command/command.ts';
import { counted, shellWord } from '../../util/text.ts';
import type { Pin } from './pin.ts';

/** What is said of a pin, in the terminal and in the viewer. */
export interface PinSummary {
  headline: string;
  details: string[];
  /** A command, or for a draft only advice. */
  next: NextStep;
}

/** `file` is the pin's path as the reader should see it. */
export function describePin({ id, status, from, lines, messages }: Pin, file: string): PinSummary {
  const run: NextStep = ['Run it', `sparring run --scenario ${shellWord(id)}`];
  if (status === 'in_suite')
    return { headline: `This conversation is already pinned as ${id}, in ${file}.`, details: [], next: run };
  return {
    headline: `${status === 'draft' ? 'Drafted' : 'Pinned'} ${id} in ${file}`,
    details: [
      `It replays ${lines} of the user's ${counted(messages, 'message')} while the agent answers as it did, and then the simulated user goes on.`,
      ...(from.passed === false ? ['The conversation failed, and what the agent did is no part of the goal.'] : []),
    ],
    next: status === 'draft' ? ['It is not in the suite yet. Read it, then move it to your scenarios.'] : run,
  };
}
