import { readFileSync } from 'node:fs';
import type { Task } from '../tasks.ts';

interface Call {
  name: string;
  arguments: Record<string, string | number>;
}

interface Simulation {
  task_id: string;
  trial: number;
  messages: { role: string; content: string | null; tool_calls?: Call[] | null }[];
}

/** What the user did and said, and then what the agent did and said. */
interface Turn {
  user: { calls: Call[]; text: string };
  assistant: { calls: Call[]; text: string };
}

function turnsOf({ messages }: Simulation): Turn[] {
  const turns: Turn[] = [];
  for (const { role, content, tool_calls } of messages) {
    const last = turns.at(-1);
    if (role === 'user' && (!last || last.user.text))
      turns.push({ user: { calls: [], text: '' }, assistant: { calls: [], text: '' } });
    const side = role === 'user' || role === 'assistant' ? turns.at(-1)?.[role] : undefined;
    if (side) Object.assign(side, { calls: [...side.calls, ...(tool_calls ?? [])], text: content || side.text });
  }
  return turns;
}

const path = process.env.TAU2_RESULTS;
if (!path) throw new Error('TAU2_RESULTS is not set. Set it to a tau2-bench results file for the telecom domain.');
const results: { tasks: Task[]; simulations: Simulation[] } = JSON.parse(readFileSync(path, 'utf8'));
const tasks = new Map(results.tasks.map((task) => [task.id, task]));

export const recordings = results.simulations.map((simulation) => {
  const task = tasks.get(simulation.task_id);
  if (!task) throw new Error(`${path} lacks the task ${simulation.task_id}`);
  return { task, turns: turnsOf(simulation) };
});
