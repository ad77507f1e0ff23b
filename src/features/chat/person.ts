import type { MiddlewareFactory } from '../../engine/middleware.ts';
import { buildScript } from '../../scenario/script.ts';
import { callsThisTurn, type UserAction, type UserView } from '../../user/user.ts';
import { untilAborted } from '../../util/async.ts';

/** `auto` has the scenario's own user take the turn. */
export type PersonAction =
  { type: 'say'; text: string } | { type: 'auto' } | { type: 'leave'; ends: 'visit' | 'conversation' };

export interface Person {
  /** `scripted` is the line that the scenario has for this turn, and `visit` counts from 2. */
  next(scripted: string | undefined, visit?: number): Promise<PersonAction>;
  /** The engine has started the conversation again, as it does after an outage. */
  onRestart(): void;
  /** After a restart the agent has answered otherwise, so the later messages are not sent again. */
  onDeparture(turn: number): void;
}

/** Has a person take the user's turns. The conversation then goes on until they leave or the agent ends it. */
export function personAsUser(person: Person): MiddlewareFactory {
  /** In order. A turn has several where the user calls tools. */
  const sent: { after: string | undefined; action: UserAction }[] = [];
  let attempts = 0;
  return ({ scenario, signal }) => {
    const script = buildScript(scenario);
    if (attempts++ > 0) person.onRestart();
    let step = 0;

    async function ask(view: UserView, simulate: (view: UserView) => Promise<UserAction>): Promise<UserAction> {
      // Only `auto` calls a tool, and it goes on until the turn has its message.
      if (callsThisTurn(view).length > 0) return heldOpen(await simulate(view));
      const scripted = view.visit ? undefined : script.get(view.turn);
      const action = await untilAborted(signal, () => person.next(scripted?.text, view.visit));
      if (action.type === 'auto') return heldOpen(await simulate(view));
      // A constraint's check binds only once its own line has been said.
      const line = action.type === 'say' && action.text === scripted?.text ? scripted.line : undefined;
      return heldOpen({ ...action, ...(line && { line }), source: 'person' });
    }

    return {
      async user(view, next) {
        const after = view.messages.at(-1)?.content;
        const earlier = sent[step++];
        if (earlier && earlier.after === after) return earlier.action;
        if (sent.splice(step - 1).length > 0) person.onDeparture(view.turn);
        const action = await ask(view, next);
        sent.push({ after, action });
        return action;
      },
    };
  };
}

/** No stop rule ends a chat, and no scripted line keeps its user from leaving. */
function heldOpen(action: UserAction): UserAction {
  if (action.type === 'leave') return { ends: 'visit', ...action };
  return action.type === 'say' ? { ...action, goesOn: true } : action;
}
