import { toStableEvent } from '../../record/record.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { digestText } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import { SIMULATED_ORIGIN } from '../summary/index.ts';
import type { DraftSource } from './draft.ts';
import { Screen } from './privacy/screen.ts';
import type { ConversationSample } from './sample.ts';
import { scrubRecords } from './scrub.ts';

/** The chosen conversations, scrubbed and each with its screen. */
export function prepareSources(
  run: StoredRun,
  chosen: ConversationSample['chosen'],
  personalFields: ReadonlySet<string>,
  verbatim: boolean,
  testIds?: ReadonlySet<string>,
): DraftSource[] {
  const [first] = run.results();
  if (!first || chosen.length === 0) throw new InputError(`No conversation of run ${run.id} has any text from a user.`);
  // The first conversation serves as the salt: it is private, and the same when the log is imported again.
  const salt = digestText(JSON.stringify(run.conversation(first).events.map(toStableEvent)));
  const records = chosen.map(({ result }) => run.conversation(result));
  const positions = new Map(run.results().map((result, index) => [result, index + 1]));
  const tags = run.manifest.simulated_user ? [SIMULATED_ORIGIN] : [];
  return scrubRecords(records, salt, personalFields).map((record, index) => ({
    runId: run.id,
    record,
    position: positions.get(chosen[index]?.result ?? first) ?? 0,
    screen: verbatim ? undefined : new Screen(record, testIds),
    stratum: chosen[index]?.stratum ?? 'ordinary',
    tags,
  }));
}
