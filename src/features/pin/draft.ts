import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import type { ConversationRecord, RecordEvent } from '../../record/record.ts';
import { loadSuite } from '../../scenario/load.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Result } from '../../store/result.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { mapLeaves } from '../../util/json.ts';
import { escapeRegExp } from '../../util/text.ts';
import { deriveScenarios } from '../derive/index.ts';
import { listExchanges } from './exchanges.ts';
import type { ScreenText } from './lines.ts';

/** Each message is screened beside the whole conversation, so the work grows with the square of this. */
export const MAX_SCREENED_EXCHANGES = 50;
/** `derive` cuts a longer message short. */
const MAX_CHARACTERS = 10_000;

/** `screened` keeps what is known to be harmless, and `verbatim` all but contact details. `exact` changes nothing. */
export type Privacy = 'screened' | 'verbatim' | 'exact';

/** What `derive` makes of a conversation that had no scenario. */
export interface Draft {
  /** Its goal is what the agent did, right or wrong. */
  scenario: Scenario;
  screen: ScreenText;
  /** The user's messages that may be copied. */
  copied: string[];
}

/**
 * All that is copied from a log goes through `derive`, so that both commands keep the same things private. It screens
 * the opening of a draft, so each message is given to it as the opening of a copy of the conversation.
 */
export async function draftFrom(project: Project, run: StoredRun, result: Result, privacy: Privacy): Promise<Draft> {
  const record = run.conversation(result);
  const exchanges = listExchanges(record.events);
  const messages = exchanges.slice(0, MAX_SCREENED_EXCHANGES).flatMap(({ after, user }, index) =>
    [
      { key: `after ${index}`, asked: '', text: after },
      { key: `say ${index}`, asked: after, text: user?.text ?? '' },
    ].filter(({ text }) => text !== '' && text.length <= MAX_CHARACTERS),
  );
  const copies = messages.map(({ asked, text }, index): ConversationRecord => {
    const opening: RecordEvent[] = [
      { type: 'agent', turn: 0, text: asked },
      { type: 'user', turn: 0, text, source: 'logged' },
    ];
    return { ...record, scenario: copyName(index), events: [...opening, ...record.events] };
  });
  // No real conversation has this replicate, so a draft that was moved to the suite earlier is not taken for this one.
  const drafts = await deriveAll(project, new RunOf(run, result, [{ ...record, replicate: -1 }, ...copies]), privacy);
  const byName = new Map(drafts.map((draft) => [draft.origin?.conversation, draft]));
  const openings = messages.map((_, index) => byName.get(copyName(index)));
  const scenario = drafts.find((draft) => !openings.includes(draft));
  if (!scenario) throw new Error(`No scenario was drafted from ${result.scenario}.`);
  const copiesByKey = messages.map((message, index) => ({ ...message, copy: openings[index]?.opening_utterance }));
  const said = copiesByKey.filter(({ key }) => key.startsWith('say'));
  if (privacy === 'exact') {
    const copied = exchanges.flatMap(({ user }) => user?.text ?? []);
    return { scenario: withRealValues(scenario, said), screen: (text) => text, copied };
  }
  const isNamed = scenario.origin?.conversation !== 'number 1';
  const conversation = isNamed ? scenario.origin?.conversation : undefined;
  const origin = { run: run.id, conversation: conversation ?? `number ${run.results().indexOf(result) + 1}` };
  return {
    scenario: { ...scenario, origin },
    copied: said.flatMap(({ copy }) => copy ?? []),
    screen(masked, index, side) {
      const { text, copy } = copiesByKey.find(({ key }) => key === `${side} ${index}`) ?? {};
      // Placeholders for volatile values were put into the real text, which is safe only if nothing in it was replaced.
      return copy === text && copy !== undefined ? masked : copy;
    },
  };
}

/** What `derive` calls a conversation whose own name it will not copy, so the name comes back either way. */
function copyName(index: number): string {
  return `number ${index + 2}`;
}

async function deriveAll({ written }: Project, run: StoredRun, privacy: Privacy): Promise<Scenario[]> {
  const out = mkdtempSync(join(tmpdir(), 'sparring-pin-'));
  try {
    const settings = { projectFile: written && resolve(written.file), sample: run.results().length };
    await deriveScenarios(run, { ...settings, out, model: false, verbatim: privacy !== 'screened' });
    return (await loadSuite(['.'], out)).entries.map(({ scenario }) => scenario);
  } finally {
    rmSync(out, { recursive: true, force: true });
  }
}

/** A stored run that holds these conversations in place of its own, as those of real people. */
class RunOf extends StoredRun {
  readonly #records: Map<Result, ConversationRecord>;

  constructor(run: StoredRun, like: Result, records: readonly ConversationRecord[]) {
    super(run.folder);
    if (!this.manifest.imported_from) this.manifest.simulated_user = undefined;
    this.#records = new Map(records.map((record) => [{ ...like, scenario: record.scenario }, record]));
  }

  override results(): readonly Result[] {
    return [...this.#records.keys()];
  }

  override conversation(result: Result): ConversationRecord {
    return this.#records.get(result) ?? super.conversation(result);
  }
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
