import type { Project } from '../../project/project.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { spoken } from '../../scenario/describe.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { draftScenario } from './draft.ts';
import { listLeaves } from './goal.ts';
import { isAbandoned } from './sample.ts';
import { readOnlyByName } from './setting.ts';
import { prepareSources } from './sources.ts';
import { MAX_CHARACTERS } from './turns.ts';

export interface AcceptedDraft {
  scenario: Scenario;
  /** The conversation, with made-up values in place of personal ones. */
  record: ConversationRecord;
  /** Whether a message of that record may be copied. `asked` is the message that it answers. */
  allows(text: string, asked: string): boolean;
}

/** Drafts one conversation in memory, with the goal that it has if someone confirms that the agent did right. */
export function draftAccepted(
  { tools, rules, features, masks }: Project,
  run: StoredRun,
  result: Result,
  { verbatim }: { verbatim: boolean },
): AcceptedDraft {
  const stratum = isAbandoned(run.conversation(result)) ? 'abandoned' : 'ordinary';
  const testIds = listLeaves(rules.initialState).flatMap(([key, value]) =>
    /(?:^| )id$/.test(spoken(key)) && /\d/.test(String(value)) ? String(value).toLowerCase() : [],
  );
  const [source] = prepareSources(run, [{ result, stratum }], masks.personalFields, verbatim, new Set(testIds));
  if (!source) throw new Error(`No scenario was drafted from ${result.scenario}.`);
  const known = { readOnly: readOnlyByName(tools), undoes: rules.undoes, areSeen: features.seesTools };
  const { screen } = source;
  return {
    scenario: draftScenario({ ...source, isAccepted: true }, known).scenario,
    record: (screen ?? source).record,
    allows: (text, asked) => text.length <= MAX_CHARACTERS && (screen?.allowsLine({ text, asked }) ?? true),
  };
}
