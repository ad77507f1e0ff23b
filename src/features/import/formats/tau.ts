import type { Ending } from '../../../record/ending.ts';
import { digest } from '../../../util/digest.ts';
import { isObject } from '../../../util/json.ts';
import { asFields, asIndex, asList, asText, type Fields } from '../../../wire/fields.ts';
import { call, type Item, toolNameIn, unknownShape } from '../../../wire/items.ts';
import { readMessage, readMessages } from '../../../wire/message.ts';
import type { BenchmarkSetup, Logged, Trial } from '../logged.ts';
import { toTask } from '../trials.ts';

/** One element of a tau-bench results file, which names neither the agent's model nor the user's. */
export function readTauBench(entry: Fields): Logged[] | undefined {
  const id = asText(entry.task_id);
  if (id === undefined || !Array.isArray(entry.traj) || !('reward' in entry)) return undefined;
  const info = asFields(entry.info);
  const { task } = info;
  const items = readMessages(entry.traj) ?? [];
  const trial = {
    passed: passedBy(entry.reward),
    task: isObject(task) ? toTask({ id, goal: asText(task.instruction) ?? '' }, task) : undefined,
    setup: { benchmark: 'tau-bench', userVersion: 'tau-bench' },
  };
  const replicate = asIndex(entry.trial);
  return [
    {
      format: 'tau-bench',
      id,
      replicate,
      items,
      ending: readTauBenchEnding(info, items),
      error: asText(info.error),
      trial,
    },
  ];
}

function readTauBenchEnding(info: Fields, items: readonly Item[]): Ending | undefined {
  // The benchmark scores a crash as a failure, whoever caused it.
  if (asText(info.error)) return 'agent_error';
  // It works out a reward only for a conversation that ended before the limit of steps.
  if (info.reward_info === null) return 'turn_limit';
  return items.at(-1)?.kind === 'result' ? 'agent_ended' : undefined;
}

/** For any other reason the benchmark gives a reward of 0, and the conversation counts as cut off. */
const TAU2_ENDINGS = new Map<unknown, Ending>([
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
  const info = asFields(entry.info);
  const environment = asFields(info.environment_info);
  const domain = asText(environment.domain_name);
  const policy = asText(environment.policy);
  const setup: BenchmarkSetup = {
    benchmark: 'tau2-bench',
    agentModel: asText(asFields(info.agent_info).llm),
    userModel: asText(asFields(info.user_info).llm),
    userVersion: digest([info.user_info ?? null, info.max_steps ?? null, info.max_errors ?? null]),
  };
  const tasks = new Map(entry.tasks.map(asFields).map((task) => [asText(task.id), readTask(task, domain)]));
  const simulations = entry.simulations.map(asFields);
  const tried = new Set(simulations.map((simulation) => asText(simulation.task_id)));
  for (const id of tasks.keys()) if (!tried.has(id)) skip('task without a simulation');
  return simulations.map((simulation) => {
    const id = asText(simulation.task_id);
    const reason = simulation.termination_reason;
    const ending = TAU2_ENDINGS.get(reason) ?? 'unanswered';
    const passed = ending === 'infrastructure_error' ? null : passedBy(asFields(simulation.reward_info).reward);
    const items = asList(simulation.messages).flatMap(readTau2Message);
    return {
      format: 'tau2-bench',
      id,
      replicate: asIndex(simulation.trial),
      items: policy ? [{ kind: 'system', text: policy }, ...items] : items,
      ending,
      error: ending.endsWith('_error') ? `tau2-bench stopped the conversation: ${asText(reason)}` : undefined,
      trial: { passed, task: tasks.get(id), setup },
    };
  });
}

/** In some domains the user has tools too. The agent never sees that traffic. */
function readTau2Message(value: unknown): Item[] {
  const { role, tool_calls, tool_messages, content } = asFields(value);
  if (Array.isArray(tool_messages)) return tool_messages.flatMap(readTau2Message);
  const usersCalls = (role === 'user' ? asList(tool_calls) : [])
    .map(asFields)
    .map((made) => call(made.id, toolNameIn(made), made.arguments, { by: 'user' }));
  if (usersCalls.length > 0 && !content) return usersCalls;
  return (readMessage(value) ?? [unknownShape('message')]).concat(usersCalls);
}

function readTask(task: Fields, domain: string | undefined): Trial['task'] {
  const { persona, instructions } = asFields(task.user_scenario);
  const { reason_for_call, known_info, unknown_info, task_instructions } = asFields(instructions);
  return toTask(
    {
      id: asText(task.id) ?? '',
      persona: asText(persona),
      goal: asText(reason_for_call) ?? asText(instructions) ?? '',
      instructions: [known_info, unknown_info, task_instructions].filter(asText).join('\n\n') || undefined,
      expect: asList(asFields(task.evaluation_criteria).nl_assertions).filter((each) => typeof each === 'string'),
      tags: domain ? [domain] : [],
    },
    [domain ?? null, task],
  );
}

/** Both benchmarks count a reward this close to 1 as a success. */
const TOLERANCE = 1e-6;

function passedBy(reward: unknown): boolean | null {
  return typeof reward === 'number' ? Math.abs(reward - 1) <= TOLERANCE : null;
}
