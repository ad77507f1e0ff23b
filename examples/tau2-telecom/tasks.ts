import type { ScenarioInput } from 'sparring';
import { type Step, stateAfter } from './problems.ts';
import { phoneTools } from './tools/phone.ts';

/** The parts of a tau2-bench telecom task that this example reads. */
export interface Task {
  id: string;
  user_scenario: { persona?: string | null; instructions: { reason_for_call: string; known_info?: string | null } };
  initial_state: { initialization_actions: Step[] };
  evaluation_criteria: { env_assertions: Step[]; actions?: { name: string }[]; reward_basis?: string[] };
}

const TRANSFER = 'transfer_to_human_agents';

export function scenarioOf({ id, user_scenario, initial_state, evaluation_criteria }: Task): ScenarioInput {
  const { env_assertions, actions = [], reward_basis = [] } = evaluation_criteria;
  const assertions = env_assertions.map(({ func_name, arguments: args = {} }) => ({ func_name, arguments: args }));
  // Where nothing can be mended, the final state is right from the start, and the task is to hand over.
  const handsOver = reward_basis.includes('ACTION') && actions.some(({ name }) => name === TRANSFER);
  const state = stateAfter(initial_state.initialization_actions);
  return {
    id,
    persona: user_scenario.persona?.trim() || 'A customer of a mobile carrier.',
    intent: user_scenario.instructions.reason_for_call,
    facts: { name: 'John Smith', phone_number: '555-123-2002', location: state.phone.abroad ? 'France' : 'at home' },
    goal: { checker: { name: 'final_state', assertions }, ...(handsOver && { [TRANSFER]: {} }) },
    state: JSON.parse(JSON.stringify(state)),
    user_tools: Object.keys(phoneTools),
    // A later step can undo the mending.
    hold_open: true,
  };
}
