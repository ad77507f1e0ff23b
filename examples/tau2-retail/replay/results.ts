import { readFileSync } from 'node:fs';
import type { Action, Task } from '../tasks.ts';

interface LoggedMessage {
  role: 'user' | 'assistant' | 'tool';
  content: string | null;
  tool_calls?: Action[] | null;
}

interface Results {
  tasks: Task[];
  simulations: { task_id: string; trial: number; messages: LoggedMessage[] }[];
}

export interface RecordedTurn {
  user: string;
  calls: Action[];
  reply: string;
}

function turnsOf(messages: LoggedMessage[]): RecordedTurn[] {
  const turns: RecordedTurn[] = [];
  for (const { role, content, tool_calls } of messages) {
    if (role === 'user') turns.push({ user: content ?? '', calls: [], reply: '' });
    const turn = turns.at(-1);
    if (role !== 'assistant' || !turn) continue;
    turn.calls.push(...(tool_calls ?? []));
    turn.reply = content ?? turn.reply;
  }
  // The user's closing line was never answered.
  return turns.filter(({ calls, reply }) => calls.length > 0 || reply !== '');
}

const path = process.env.TAU2_RESULTS;
if (!path) throw new Error('TAU2_RESULTS is not set. Set it to a tau2-bench results file for the retail domain.');
const { tasks, simulations }: Results = JSON.parse(readFileSync(path, 'utf8'));

export const recordings = simulations.map(({ task_id, trial, messages }) => {
  const task = tasks.find(({ id }) => id === task_id);
  if (!task) throw new Error(`${path} has a conversation for task ${task_id}, but not the task`);
  return { task, trial, turns: turnsOf(messages) };
});
