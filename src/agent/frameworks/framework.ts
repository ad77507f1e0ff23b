import type { AdapterContext, AdapterHost, SessionStart } from '../adapter.ts';
import type { AnswerObject } from '../answer.ts';

export interface FrameworkSession extends Pick<AdapterContext, 'interrupts'> {
  start: SessionStart;
  host: AdapterHost;
  /** The module that exports the agent, beside which its framework is installed. */
  file: string;
}

/** Holds one turn. */
export type Send = (message: string) => Promise<AnswerObject>;

/** Each file of this folder that is named after a framework exports these. */
export interface Framework {
  /** Reads what one of its runs returned. */
  read?(result: never): Promise<object>;
  /** Starts a conversation with one of its agents, keeping the history as its own apps do. */
  open(agent: never, session: FrameworkSession): Promise<Send>;
}
