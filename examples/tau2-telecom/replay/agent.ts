import type { Agent } from 'sparring';
import { recordings } from './recordings.ts';

/** Does and says what the recorded agent did. It never answered the user's last words, so that turn is silent. */
const replayAgent: Agent = async ({ messages, tools, context }) => {
  const { turns = [] } = recordings[Number(context.recording)] ?? {};
  const { calls = [], text = '' } = turns[Math.floor(messages.length / 2)]?.assistant ?? {};
  for (const { name, arguments: args } of calls) {
    if (!Object.hasOwn(tools, name)) throw new Error(`The agent has no tool ${name}`);
    await tools[name]?.(args).catch(() => 'A refusal is part of the conversation.');
  }
  return { text, silent: text === '' };
};

export default replayAgent;
