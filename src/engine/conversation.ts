import type { Ending } from '../record/ending.ts';
import type { UserMessage, UserSession } from '../user/user.ts';
import type { AgentTurns } from './agent-turns.ts';
import type { ConversationStatus } from './status.ts';
import type { StopRules } from './stop-rules.ts';
import type { Transcript } from './transcript.ts';

export interface Conversation {
  agent: AgentTurns;
  user: UserSession;
  stopRules: StopRules;
  transcript: Transcript;
  status: ConversationStatus;
}

/** What a user says when it wants to leave, but has to stay for a scripted line. */
const FILLER: UserMessage = { text: 'ok', leaving: true };

/** Takes turns until the conversation has an ending. The agent's failures end it through `status`, and ours are thrown. */
export async function runConversation({ agent, user, stopRules, transcript, status }: Conversation): Promise<void> {
  const greeting = await agent.open();
  let ending: Ending | undefined = greeting?.end ? await stopRules.endingByAgent() : undefined;

  while (!ending && !status.ending) {
    const turn = transcript.turn + 1;
    const startedAt = performance.now();
    const { messages, userEvents: said } = transcript;
    const action = await user.next({ turn, messages, said, satisfied: stopRules.goal.isMetInCode() });
    const leaves = action.type === 'leave' && (action.source === 'person' || (await stopRules.mayEndEarly()));
    if (leaves) return status.end('user_left');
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

    const reply = await agent.send(text);
    if (reply) ending = await (reply.end ? stopRules.endingByAgent() : stopRules.endingAfterAnswer(leaving));
  }
  if (ending) status.end(ending);
}
