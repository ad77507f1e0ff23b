import type { Project } from '../../project/project.ts';
import type { ConversationRecord } from '../../record/record.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { mapLeaves } from '../../util/json.ts';
import { escapeRegExp } from '../../util/text.ts';
import { draftAccepted, isKnownKey } from '../derive/index.ts';
import { listExchanges } from './exchanges.ts';
import type { ScreenText } from './lines.ts';

/** `screened` keeps what is known to be harmless, and `verbatim` all but contact details. `exact` changes nothing. */
export type Privacy = 'screened' | 'verbatim' | 'exact';

/** What `derive` makes of a conversation that had no scenario. */
export interface Draft {
  /** Its goal is what the agent did, right or wrong. */
  scenario: Scenario;
  screen: ScreenText;
  /** The user's messages that may be copied. */
  copied: string[];
  /** The conversation as it was. */
  record: ConversationRecord;
  /** The facts that the person gave, for which screening has left no value. */
  lost: string[];
}

/** All that is copied from a log goes through the screen of `derive`, so that both commands keep the same things private. */
export function draftFrom(project: Project, run: StoredRun, result: Result, privacy: Privacy): Draft {
  const { scenario, record, allows } = draftAccepted(project, run, result, { verbatim: privacy !== 'screened' });
  const original = run.conversation(result);
  const real = listExchanges(original.events);
  const messages = listExchanges(record.events).map(({ after, user }, index) => ({
    after: { text: real[index]?.after ?? '', copy: allows(after, '') ? after : undefined },
    say: { text: real[index]?.user?.text ?? '', copy: user && allows(user.text, after) ? user.text : undefined },
  }));
  const said = messages.map(({ say }) => say);
  if (privacy === 'exact') {
    const copied = real.flatMap(({ user }) => user?.text ?? []);
    return { scenario: withRealValues(scenario, said), screen: (text) => text, copied, record: original, lost: [] };
  }
  return {
    scenario,
    copied: said.flatMap(({ copy }) => copy ?? []),
    record: original,
    lost:
      privacy === 'screened'
        ? listLost(draftAccepted(project, run, result, { verbatim: true }).scenario, scenario)
        : [],
    screen(masked, index, side) {
      const { text, copy } = messages[index]?.[side] ?? {};
      // Placeholders for volatile values were put into the real text, which is safe only if nothing in it was replaced.
      return copy === text && copy !== undefined ? masked : copy;
    },
  };
}

/** A name that may itself be personal is not given. */
function listLost(whole: Scenario, screened: Scenario): string[] {
  const kept = new Set(Object.values(screened.facts).map(String));
  const lost = Object.entries(whole.facts).filter(
    ([name, value]) => !Object.hasOwn(screened.facts, name) && !kept.has(String(value)),
  );
  return [...new Set(lost.map(([name]) => (isKnownKey(name) ? name.replace(/_\d+$/, '') : 'another detail')))];
}

/** Puts back the contact details that `derive` replaced, by laying each copied message over the real one. */
function withRealValues(scenario: Scenario, messages: readonly { text: string; copy?: string }[]): Scenario {
  const real = new Map<string, string>();
  for (const { text, copy = text } of messages) {
    const madeUp = Object.values(scenario.facts)
      .map(String)
      .filter((value) => copy.includes(value) && !text.includes(value));
    if (madeUp.length === 0) continue;
    const parts = copy.split(new RegExp(`(${madeUp.map(escapeRegExp).join('|')})`));
    const pattern = parts.map((part, index) => (index % 2 ? '(.{1,200}?)' : escapeRegExp(part))).join('');
    for (const [index, value] of (new RegExp(`^${pattern}$`).exec(text)?.slice(1) ?? []).entries()) {
      real.set(parts[2 * index + 1] ?? '', value);
    }
  }
  const restore = (leaf: string | number): string | number => real.get(String(leaf)) ?? leaf;
  const { goal, facts } = scenario;
  return { ...scenario, goal: mapLeaves(goal, restore), facts: mapLeaves(facts, restore), origin: undefined };
}
