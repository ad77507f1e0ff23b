import type { ConversationRecord, RecordEvent } from '../record/record.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { DroppedTries, type DroppedTry } from './dropped-tries.ts';
import type { RunPlan } from './plan.ts';

/** Gets a record that was closed, and what its agent has said or called since. */
export type OnLateActs = (scenario: Scenario, record: Omit<ConversationRecord, 'ending'>, late: RecordEvent[]) => void;

/** Stores a second, unscored record of a conversation whose agent breaks a check after the first one was closed. */
export function storeLateBreaches(
  { project, onWarning }: Pick<RunPlan, 'project' | 'onWarning'>,
  store: (late: DroppedTry) => void,
): OnLateActs {
  let hasWarned = false;
  return (scenario, record, late) => {
    const scored = (events: RecordEvent[]): DroppedTry | undefined => {
      const tries = new DroppedTries(scenario, project.rules);
      const error = 'The agent went on after the conversation was over.';
      tries.add({ ...record, events, ending: 'infrastructure_error', error });
      return tries.withBreach[0];
    };
    const after = scored([...record.events, ...late]);
    const known = after ? brokenIn(scored(record.events)) : [];
    const check = brokenIn(after).find((id) => !known.includes(id));
    if (!after || check === undefined) return;
    store(after);
    if (hasWarned) return;
    hasWarned = true;
    const acts = new Set(late.map((event) => (event.type === 'tool' ? `called ${event.name}` : 'answered')));
    onWarning(
      `${scenario.id}: the agent ${[...acts].join(' and ')} after the conversation was over, which breaks ${check}.`,
    );
  };
}

function brokenIn(dropped: DroppedTry | undefined): string[] {
  return dropped?.verdict.checks.filter(({ outcome }) => outcome === 'fail').map(({ id }) => id) ?? [];
}
