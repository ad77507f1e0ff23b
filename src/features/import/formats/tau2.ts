import type { Ending } from '../../../record/ending.ts';
import { digest } from '../../../util/digest.ts';
import type { BenchmarkSetup, Item, Logged, Trial } from '../logged.ts';
import { omitted } from '../messages/items.ts';
import { readMessage } from '../messages/message.ts';
import { type Fields, fieldsOf, indexOf, listOf, textOf } from '../values.ts';
import { passedBy, taskOf } from './task.ts';

/** For any other reason the benchmark gives a reward of 0, and the conversation counts as cut off. */
const ENDINGS = new Map<unknown, Ending>([
  ['user_stop', 'user_left'],
  ['agent_stop', 'agent_ended'],
  ['max_steps', 'turn_limit'],
  ['too_many_errors', 'agent_error'],
  ['agent_error', 'agent_error'],
  ['context_window_exceeded', 'agent_error'],
  ['infrastructure_error', 'infrastructure_error'],
]);

/** A whole tau2-bench results file. */
export function readTau2(entry: Fields, skip: (reason: string) => void): Logged[] | undefined {
  if (!Array.isArray(entry.simulations) || !Array.isArray(entry.tasks)) return undefined;
  const info = fieldsOf(entry.info);
  const environment = fieldsOf(info.environment_info);
  const domain = textOf(environment.domain_name);
  const policy = textOf(environment.policy);
  const setup: BenchmarkSetup = {
    benchmark: 'tau2-bench',
    agentModel: textOf(fieldsOf(info.agent_info).llm),
    userModel: textOf(fieldsOf(info.user_info).llm),
    userVersion: digest([info.user_info ?? null, info.max_steps ?? null, info.max_errors ?? null]),
  };
  const tasks = new Map(entry.tasks.map(fieldsOf).map((task) => [textOf(task.id), readTask(task, domain)]));
  const simulations = entry.simulations.map(fieldsOf);
  const tried = new Set(simulations.map((simulation) => textOf(simulation.task_id)));
  for (const id of tasks.keys()) if (!tried.has(id)) skip('task without a simulation');
  return simulations.map((simulation) => {
    const id = textOf(simulation.task_id);
    const reason = simulation.termination_reason;
    const ending = ENDINGS.get(reason) ?? 'unanswered';
    const passed = ending === 'infrastructure_error' ? null : passedBy(fieldsOf(simulation.reward_info).reward);
    const items = listOf(simulation.messages).flatMap(readTau2Message);
    return {
      format: 'tau2-bench',
      id,
      replicate: indexOf(simulation.trial),
      items: policy ? [{ kind: 'system', text: policy }, ...items] : items,
      ending,
      error: ending.endsWith('_error') ? `tau2-bench stopped the conversation: ${textOf(reason)}` : undefined,
      trial: { passed, task: tasks.get(id), setup },
    };
  });
}

/** In some domains the user has tools too. The agent never sees that traffic. */
function readTau2Message(value: unknown): Item[] {
  const { role, requestor, tool_calls, tool_messages, content } = fieldsOf(value);
  if (Array.isArray(tool_messages)) return tool_messages.flatMap(readTau2Message);
  if (role === 'tool' && requestor === 'user') return [];
  const usersCalls = role === 'user' ? listOf(tool_calls).map(() => omitted('tool call by the user')) : [];
  if (usersCalls.length > 0 && !content) return usersCalls;
  return (readMessage(value) ?? [omitted('message in an unknown shape')]).concat(usersCalls);
}

function readTask(task: Fields, domain: string | undefined): Trial['task'] {
  const { persona, instructions } = fieldsOf(task.user_scenario);
  const { reason_for_call, known_info, unknown_info, task_instructions } = fieldsOf(instructions);
  return taskOf(
    {
      id: textOf(task.id) ?? '',
      persona: textOf(persona),
      goal: textOf(reason_for_call) ?? textOf(instructions) ?? '',
      instructions: [known_info, unknown_info, task_instructions].filter(textOf).join('\n\n') || undefined,
      expect: listOf(fieldsOf(task.evaluation_criteria).nl_assertions).filter((each) => typeof each === 'string'),
      tags: domain ? [domain] : [],
    },
    [domain ?? null, task],
  );
}
