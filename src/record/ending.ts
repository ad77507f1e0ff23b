export const ENDINGS = [
  'goal_reached',
  'turn_limit',
  'stalled',
  'user_left',
  'agent_ended',
  'unanswered',
  'agent_error',
  'simulator_error',
  'infrastructure_error',
] as const;

export type Ending = (typeof ENDINGS)[number];

/** Such a conversation says nothing about the agent, so it is neither a pass nor a failure. */
export function isUnscoredEnding(ending: Ending): boolean {
  return ending === 'simulator_error' || ending === 'infrastructure_error';
}

/** The agent crashed, timed out or gave no answer, which fails the conversation. */
export function isAgentFailure(ending: Ending): boolean {
  return ending === 'agent_error' || ending === 'unanswered';
}

/** Such a conversation cannot pass, so no model need be asked about it. */
export function isCutShort(ending: Ending): boolean {
  return isUnscoredEnding(ending) || isAgentFailure(ending);
}
