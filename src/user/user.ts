import type { Message } from '../record/messages.ts';
import type { UserEvent } from '../record/record.ts';

/** What the user attends to after an interruption: going back to its goal, or the other topic. */
export type Focus = 'resume' | 'aside';

export interface UserView {
  turn: number;
  /** The visible text so far. It ends with the agent's answer, unless the user speaks first. */
  messages: readonly Message[];
  focus?: Focus;
  /** The structured goal is met. The model-played user is not told. */
  satisfied: boolean;
}

/** What the user does with its turn. `source` is `scripted` unless it is given. */
export type UserAction = { source?: UserEvent['source'] } & (({ type: 'say' } & UserMessage) | { type: 'leave' });

export interface UserMessage extends Pick<UserEvent, 'text' | 'parts' | 'act' | 'line'> {
  /** These are the user's last words. The agent still answers them. */
  leaving?: boolean;
}

/** The simulated user of one conversation. */
export interface UserSession {
  next(this: void, view: UserView): Promise<UserAction>;
}

/** A message with no text means that the user leaves without a word. */
export function toAction({ text, leaving, act }: UserMessage, source: UserEvent['source']): UserAction {
  return text === '' ? { type: 'leave', source } : { type: 'say', text, leaving, act, source };
}
