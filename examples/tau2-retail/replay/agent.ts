import type { Agent } from 'sparring';
import { replayCalls } from './calls.ts';
import { recordings } from './results.ts';

/** Makes the tool calls that the recorded agent made at this turn, and says what it said. */
const replayAgent: Agent = async ({ messages, tools, context }) => {
  const turns = recordings[Number(context.recording)]?.turns ?? [];
  const number = messages.filter(({ role }) => role === 'user').length;
  const turn = turns[number - 1];
  if (!turn) throw new Error(`The recording has no turn ${number}`);
  await replayCalls(tools, turn.calls);
  return { text: turn.reply, end: number === turns.length };
};

export default replayAgent;
