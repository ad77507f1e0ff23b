import type { Agent } from 'sparring';
import { readRetailFile } from './data.ts';
import { replayCalls } from './replay/calls.ts';
import { actionsOf, type Task } from './tasks.ts';

const tasks: Task[] = JSON.parse(readRetailFile('tasks.json'));

/** Plays the task's own answer. It shows that the example is wired up, and measures nothing. */
const referenceAgent: Agent = async ({ tools, context }) => {
  await replayCalls(tools, tasks.filter(({ id }) => id === context.task_id).flatMap(actionsOf));
  return { text: 'That is done.', end: true };
};

export default referenceAgent;
