import { asCutShort, type DroppedAttempt, failedChecksIn } from '../../engine/dropped-attempts.ts';
import type { EngineSetup } from '../../engine/setup.ts';
import type { RecordEvent } from '../../record/record.ts';
import type { ResolvedRun } from '../resolve.ts';

/** Stores a second, unscored record of a conversation whose agent breaks a check after the first one was closed. */
export function storeLateBreaches(
  { project, onWarning }: Pick<ResolvedRun, 'project' | 'onWarning'>,
  store: (late: DroppedAttempt) => void,
): EngineSetup['onLateActs'] {
  let hasWarned = false;
  return (scenario, record, late) => {
    const error = 'The agent went on after the conversation was over.';
    const scored = (events: RecordEvent[]): DroppedAttempt =>
      asCutShort(
        { ...record, events, ending: 'infrastructure_error', error, error_code: 'late_acts' },
        scenario,
        project.rules,
      );
    const after = scored([...record.events, ...late]);
    if (failedChecksIn(after).length === 0) return;
    const known = failedChecksIn(scored(record.events)).map(({ id }) => id);
    const check = failedChecksIn(after).find(({ id }) => !known.includes(id))?.id;
    if (check === undefined) return;
    store(after);
    if (hasWarned) return;
    hasWarned = true;
    const acts = new Set(late.map((event) => (event.type === 'tool' ? `called ${event.name}` : 'answered')));
    onWarning(
      `${scenario.id}: the agent ${[...acts].join(' and ')} after the conversation was over, which breaks ${check}.`,
    );
  };
}
