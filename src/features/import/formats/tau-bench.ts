import type { Ending } from '../../../record/ending.ts';
import { isObject } from '../../../util/json.ts';
import { asFields, asIndex, asText, type Fields } from '../../../wire/fields.ts';
import type { Item } from '../../../wire/items.ts';
import { readMessages } from '../../../wire/message.ts';
import type { Logged } from '../logged.ts';
import { passedBy, toTask } from '../trials.ts';

/** One element of a tau-bench results file, which names neither the agent's model nor the user's. */
export function readTauBench(entry: Fields): Logged[] | undefined {
  const id = asText(entry.task_id);
  if (id === undefined || !Array.isArray(entry.traj) || !('reward' in entry)) return undefined;
  const info = asFields(entry.info);
  const { task } = info;
  const items = readMessages(entry.traj) ?? [];
  return [
    {
      format: 'tau-bench',
      id,
      replicate: asIndex(entry.trial),
      items,
      ending: endingOf(info, items),
      error: asText(info.error),
      trial: {
        passed: passedBy(entry.reward),
        task: isObject(task) ? toTask({ id, goal: asText(task.instruction) ?? '' }, task) : undefined,
        setup: { benchmark: 'tau-bench', userVersion: 'tau-bench' },
      },
    },
  ];
}

function endingOf(info: Fields, items: readonly Item[]): Ending | undefined {
  // The benchmark scores a crash as a failure, whoever caused it.
  if (asText(info.error)) return 'agent_error';
  // It works out a reward only for a conversation that ended before the limit of steps.
  if (info.reward_info === null) return 'turn_limit';
  return items.at(-1)?.kind === 'result' ? 'agent_ended' : undefined;
}
