import { nameWords } from '../check/names.ts';
import { afterYes, readReply } from '../check/text/reply.ts';
import { Fault } from '../util/fault.ts';
import { asFields } from '../wire/fields.ts';
import type { SessionHost } from './adapter.ts';
import { toText } from './placeholders.ts';

/** A call that a framework holds back until the user has approved it. */
export interface HeldCall {
  id?: string;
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
  host: Pick<SessionHost, 'userAct'>,
  calls: readonly HeldCall[] = [],
): boolean {
  const action = calls.flatMap(({ name }) => nameWords(name));
  const decision = readDecision(message, host, action);
  // The agent would be scored on a scripted request that it never got.
  const rest = decision === undefined || !host.userAct() ? afterYes(message, action) : undefined;
  if (decision !== undefined && !(decision && rest)) return decision;
  const problem = rest
    ? `The agent waits for approval, which is only a yes or a no, so "${rest}" would never reach the agent. Give the yes a line of its own, and the rest a later one.`
    : `The agent waits for approval, and it is not clear whether the user's line gives it: "${message}". Make the line a plain yes, or start it with no.`;
  throw new Fault('simulator_error', problem, { errorCode: 'unusable_reply' });
}

/** True for a yes, false for any other answer, and undefined where that is not clear. */
export function readDecision(
  message: string,
  { userAct }: Pick<SessionHost, 'userAct'>,
  action: readonly string[] = [],
): boolean | undefined {
  const act = userAct();
  if (act && act !== 'choose' && act !== 'improvise') return act === 'accept';
  const kind = readReply(message, action, {});
  return kind === 'unclear' ? undefined : kind === 'yes';
}

/** What the model is told in place of a result. It has to hear a correction that came with the no. */
export function denialOf(message: string): string {
  return `Tool execution was not approved. The user said: ${message}`;
}
