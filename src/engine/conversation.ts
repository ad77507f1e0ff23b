import type { Ending } from '../record/ending.ts';
import { textSent } from '../record/messages.ts';
import type { UserMessage, UserView } from '../user/user.ts';
import type { AgentTurns } from './agent-turns.ts';
import type { ConversationStatus } from './status.ts';
import type { StopRules } from './stop-rules.ts';
import type { Transcript } from './transcript.ts';
import type { UserTurn } from './user-turns.ts';

export interface Conversation {
  agent: AgentTurns;
  user: { next(view: UserView): Promise<UserTurn> };
  stopRules: StopRules;
  transcript: Transcript;
  status: ConversationStatus;
  /** Begins the next visit, where the scenario has one more. */
  comeBack?(): Conversation;
}

/** What a user says when it wants to leave, but has to stay for a scripted line. */
const FILLER: UserMessage = { text: 'ok', leaving: true };

/** Takes turns until the conversation has an ending. The agent's failures end it through `status`, and ours are thrown. */
export async function runConversation(first: Conversation): Promise<void> {
  const { status } = first;
  let visit = first;
  let ending = await runVisit(visit);
  while (visit.comeBack && !status.ending) {
    await visit.agent.close();
    if (status.ending) return;
    visit = visit.comeBack();
    const next = await runVisit(visit);
    // The first visit that did not end as the user wished gives the whole its ending.
    if (ending === 'goal_reached' || ending === 'user_left') ending = next;
  }
  if (ending) status.end(ending);
}

async function runVisit({ agent, user, stopRules, transcript, status }: Conversation): Promise<Ending | undefined> {
  const greeting = await agent.open();
  let ending: Ending | undefined = greeting?.end ? await stopRules.endingByAgent() : undefined;

  while (!ending && !status.ending) {
    const turn = transcript.turn + 1;
    const startedAt = performance.now();
    const { messages, userEvents: said } = transcript;
    const action = await user.next({ turn, messages, said, satisfied: stopRules.goal.isMetInCode() });
    const leaves = action.type === 'leave' && (action.source === 'person' || (await stopRules.mayEndEarly()));
    if (leaves) return 'user_left';
    const { text, parts, act, line, leaving = false } = action.type === 'say' ? action : FILLER;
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
    if (reply) ending = await (reply.end ? stopRules.endingByAgent() : stopRules.endingAfterAnswer(leaving));
  }
  return ending;
}
