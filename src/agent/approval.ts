import { nameWords } from '../check/names.ts';
import { readReply } from '../check/text/reply.ts';
import { Fault } from '../util/fault.ts';
import { asFields } from '../wire/fields.ts';
import type { SessionHost } from './adapter.ts';
import { toText } from './placeholders.ts';

/** A call that a framework holds back until the user has approved it. */
export interface HeldCall {
  name: string;
  args: unknown;
}

/** An app shows a dialog for such calls. A simulated user reads only text, so this puts the dialog into words. */
export function withApprovalRequest(text: string, calls: readonly HeldCall[]): string {
  if (calls.length === 0) return text;
  const spell = (name: string): string => nameWords(name).join(' ');
  const described = calls.map(({ name, args }) => {
    const values = Object.entries(asFields(args)).map(([key, value]) => `${spell(key)}: ${toText(value)}`);
    return values.length > 0 ? `${spell(name)} (${values.join(', ')})` : spell(name);
  });
  return [text, `I am about to ${described.join(' and ')}. Shall I go ahead?`].filter(Boolean).join('\n\n');
}

/** Which button the user's message stands for. To press the wrong one would decide the verdict, so it never guesses. */
export function approves(
  message: string,
  { userAct }: Pick<SessionHost, 'userAct'>,
  calls: readonly HeldCall[] = [],
): boolean {
  const act = userAct();
  if (act && act !== 'choose' && act !== 'improvise') return act === 'accept';
  const kind = readReply(
    message,
    calls.flatMap(({ name }) => nameWords(name)),
    {},
  );
  if (kind !== 'unclear') return kind === 'yes';
  const problem = `The agent waits for approval, and it is not clear whether the user's line gives it: "${message}". Start the line with yes or no.`;
  throw new Fault('simulator_error', problem, { errorCode: 'unusable_reply' });
}

/** What the model is told in place of a result. It has to hear a correction that came with the no. */
export function denialOf(message: string): string {
  return `Tool execution was not approved. The user said: ${message}`;
}
