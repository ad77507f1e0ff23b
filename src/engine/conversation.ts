import type { Ending } from '../record/ending.ts';
import { textSent } from '../record/messages.ts';
import type { UserMessage, UserView } from '../user/user.ts';
import { invitesConsent } from '../user/waiting.ts';
import type { AgentTurns } from './agent-turns.ts';
import type { ConversationStatus } from './status.ts';
import type { StopRules } from './stop-rules.ts';
import type { Transcript } from './transcript.ts';
import type { UserTurn } from './user-turns.ts';

/** What each visit has of its own. */
export interface VisitParts {
  user: { next(view: UserView): Promise<UserTurn> };
  stopRules: StopRules;
  isSatisfied(): boolean;
}

/** What all visits share. */
export interface Conversation {
  agent: AgentTurns;
  transcript: Transcript;
  status: ConversationStatus;
}

/** What a user says when it wants to leave, but has to stay. After an offer, "ok" would accept it. */
function filler(answer = ''): UserMessage {
  return { text: invitesConsent(answer) ? 'no thanks' : 'ok', leaving: true };
}

/**
 * Takes turns until the visit has an ending. `quit` is a user's leaving for good. The agent's failures end the
 * conversation through `status`, and ours are thrown.
 */
export async function runVisit(
  { agent, transcript, status }: Conversation,
  { user, stopRules, isSatisfied }: VisitParts,
): Promise<Ending | 'quit' | undefined> {
  const greeting = await agent.open();
  let ending: Ending | undefined = greeting?.end ? await stopRules.endingByAgent() : undefined;

  while (!ending && !status.ending) {
    const turn = transcript.turn + 1;
    const startedAt = performance.now();
    const { messages, userEvents: said } = transcript;
    const action = await user.next({ turn, messages, said, satisfied: isSatisfied() });
    if (action.type === 'leave' && action.ends === 'conversation') return 'quit';
    if (action.type === 'leave' && (action.ends || (await stopRules.mayEndEarly()))) return 'user_left';
    const {
      text,
      parts,
      act,
      line,
      leaving = false,
    } = action.type === 'say' ? action : filler(messages.at(-1)?.content);
    transcript.add({
      type: 'user',
      turn,
      text,
      parts,
      source: action.source ?? 'scripted',
      line,
      act,
      leaving: leaving || undefined,
      span_ms: action.source === 'replayed' ? undefined : transcript.spanSince(startedAt),
    });

    const reply = await agent.send(textSent({ text, parts }));
    const goesOn = action.type === 'say' && action.goesOn && !leaving;
    if (reply?.end) ending = await stopRules.endingByAgent();
    else if (reply && !goesOn) ending = await stopRules.endingAfterAnswer(leaving);
  }
  return ending;
}
