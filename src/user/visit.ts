import type { ShownMessage } from '../record/messages.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { customerOf, findVisit } from '../scenario/visits.ts';
import type { UserOptions, UserSession } from './user.ts';

/**
 * Lets the user of a later visit count its turns from 1. With `recalls`, it also sees its own earlier visits, and never
 * those of another customer.
 */
export function inVisit(
  options: UserOptions,
  recalls: boolean,
  open: (options: UserOptions) => UserSession,
): UserSession {
  if (!options.visit) return open(options);
  const { number, earlierTurns, of } = options.visit;
  const user = open({
    ...options,
    onDiscard: (event) => options.onDiscard({ ...event, turn: event.turn + earlierTurns }),
  });
  const isOwn = ({ visit }: ShownMessage): boolean =>
    visit === number || (recalls && customerOf(of.scenario, visit) === customerOf(of.scenario, number));
  const renumber = <Event extends { turn: number; visit?: number }>(events: readonly Event[]): Event[] =>
    events.flatMap((event) => (event.visit === number ? { ...event, turn: event.turn - earlierTurns } : []));
  return {
    next: (view) =>
      user.next({
        ...view,
        turn: view.turn - earlierTurns,
        messages: withBreaks(view.messages.filter(isOwn), of.scenario, number),
        said: renumber(view.said),
        calls: view.calls && renumber(view.calls),
      }),
  };
}

/** Marks where each visit ended. A greeting joins the answer before it, so that the two sides still alternate. */
function withBreaks(messages: readonly ShownMessage[], scenario: Scenario, current: number): ShownMessage[] {
  const joined: ShownMessage[] = [];
  for (const [index, message] of messages.entries()) {
    const nextVisit = index + 1 < messages.length ? messages[index + 1]?.visit : current;
    const gap = nextVisit !== message.visit && findVisit(scenario, nextVisit)?.after;
    const note = gap ? `\n\n(That chat is over. A new one begins, at least ${gap} later.)` : '';
    const before = joined.at(-1)?.role === message.role ? `${joined.pop()?.content}\n\n` : '';
    joined.push({ ...message, content: before + message.content + note });
  }
  return joined;
}
