export const MAX_TOOL_CALLS_PER_TURN = 200;
export const MAX_ANSWER_LENGTH = 1_000_000;
