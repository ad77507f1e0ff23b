import type { StreamEvent } from '../../../net/server-events.ts';
import type { Message } from '../../../record/messages.ts';
import type { Fields } from '../../../wire/fields.ts';
import type { AdapterHost } from '../../adapter.ts';
import type { AnswerObject } from '../../answer.ts';

/** What a protocol's client keeps of a conversation. An agent that keeps nothing itself depends on all of it. */
export interface Thread {
  /** `fields` are those of `turnFields`. */
  request(message: string, fields: Fields): unknown;
  /** Takes in a reply, and gives the answer as the user would see it. */
  add?(events: readonly StreamEvent[], answer: AnswerObject): AnswerObject;
}

/** Gives, at each turn, the visible messages that a thread does not have yet: the user's, and any greeting or history. */
export function newMessagesOf(host: AdapterHost): () => Message[] {
  let known = 0;
  return () => {
    const all = host.messages();
    const added = all.slice(known);
    // The reply reaches the thread through `add`.
    known = all.length + 1;
    return added;
  };
}
