import type { Message } from '../record/messages.ts';
import type { UserEvent } from '../record/record.ts';

/** Where the user's mind is after an interruption: going back to its goal, or leaving that to the agent. */
export type Focus = 'resume' | 'aside';

export interface UserView {
  turn: number;
  /** The visible text so far. It ends with the agent's answer, unless the user speaks first. */
  messages: readonly Message[];
  focus?: Focus;
  /** The structured goal is met. The model-played user is not told. */
  satisfied: boolean;
}

export interface UserTurn extends Pick<UserEvent, 'source' | 'line'> {
  /** Empty when the user leaves without a word. */
  text: string;
  leaving?: boolean;
}

/** Plays the user's side of one conversation. */
export type User = (view: UserView) => UserTurn | Promise<UserTurn>;
