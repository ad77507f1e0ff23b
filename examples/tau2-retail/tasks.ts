import type { ScenarioInput } from 'sparring';

export type Action = { name: string; arguments: Record<string, string | string[]> };

/** The parts of a tau2-bench task that this example reads. */
export interface Task {
  id: string;
  user_scenario: {
    persona: string | null;
    instructions: {
      reason_for_call: string;
      known_info: string | null;
      unknown_info: string | null;
      task_instructions: string | null;
    };
  };
  evaluation_criteria: { actions: Action[] | null };
}

export function actionsOf(task: Task): Action[] {
  return (task.evaluation_criteria.actions ?? []).map((action) => ({ name: action.name, arguments: action.arguments }));
}

export function scenarioOf(task: Task): ScenarioInput {
  const { persona, instructions } = task.user_scenario;
  const { reason_for_call, known_info, unknown_info, task_instructions } = instructions;
  // Some tasks have a lone full stop for their instructions.
  const traits = [persona, known_info, unknown_info, task_instructions].filter((text) => text && text !== '.');
  return {
    id: `retail-${task.id}`,
    persona: ['A customer of an online shop.', ...traits].join(' '),
    intent: reason_for_call,
    goal: { checker: { name: 'same_database', actions: actionsOf(task) } },
    context: { task_id: task.id },
    // A later turn can spoil a right state, and in some tasks the right thing is to change nothing.
    hold_open: true,
  };
}
