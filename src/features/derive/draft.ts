import { type Call, readCalls } from '../../check/calls.ts';
import { fold } from '../../check/scalar.ts';
import { mentions } from '../../check/text/mention.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { toStableEvent } from '../../record/record.ts';
import { shorten } from '../../redact/cut.ts';
import { blankScenario } from '../../run/scoring/logs.ts';
import { spoken } from '../../scenario/describe.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Undoes } from '../../tools/tool.ts';
import { digest } from '../../util/digest.ts';
import { splitWords } from '../../util/words.ts';
import { namedFacts, statedFacts, valuesGivenUp } from './facts.ts';
import { findFailures } from './failures.ts';
import { callsThatCount, deriveGoal, listLeaves } from './goal.ts';
import { describeManner, styleExamples } from './manner.ts';
import { findDoubts, findMistakes, type Mistakes } from './mistakes.ts';
import type { Screen } from './privacy/screen.ts';
import type { ModelSummary } from './reading.ts';
import type { Stratum } from './sample.ts';
import { guessLineTurns, scriptedLines } from './scripted-lines.ts';
import { type Said, saidIn } from './turns.ts';
import { asksForAction, onlyAcknowledges, seemsToWrite } from './writes.ts';

/** What a project adds to the log. */
export interface KnownTools {
  /** By the tool's name. */
  readOnly: ReadonlyMap<string, boolean>;
  undoes: Record<string, Undoes[]>;
  /** Where the agent's calls cannot be seen, a goal that names them would not load. */
  areSeen: boolean;
}

export interface DraftSource {
  runId: string;
  /** With its contact details replaced. */
  record: ConversationRecord;
  /** Counted from 1 in its run. */
  position: number;
  /** Absent when the log is copied verbatim. */
  screen?: Screen;
  stratum: Stratum;
  tags: string[];
  /** Someone has said that the agent did right, so an unclear reply puts no write in doubt. */
  isAccepted?: boolean;
}

interface DerivedDraft {
  scenario: Scenario;
  /** What whoever reads the draft should look at. */
  notes: string[];
}

export const UNKNOWN_GOAL = 'Write here what the person came for. None of their words could be copied.';
const SPARE_TURNS = 2;
const MIN_TURNS = 8;
const WORDS_OF_A_REQUEST = 4;

/** Made from the content, so that importing a log again gives the same ids, and two logs cannot clash. */
export function draftId({
  record: { scenario, replicate, events },
  screen,
}: Pick<DraftSource, 'record' | 'screen'>): string {
  const content = digest([scenario, replicate, events.map(toStableEvent)]);
  if (screen && !screen.allowsName(scenario)) return `log-${content.slice(0, 10)}`;
  const name = scenario
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join('-')
    .slice(0, 24)
    .replace(/-$/, '');
  return ['log', name, content.slice(0, 6)].filter(Boolean).join('-');
}

export function draftScenario(source: DraftSource, tools: KnownTools, reading?: ModelSummary): DerivedDraft {
  const { runId, stratum, tags, screen } = source;
  const record = screen?.record ?? source.record;
  const said = saidIn(record);
  const copied = said.filter((line) => screen?.allowsLine(line) ?? true);
  const [persona, wants] = [reading?.persona, reading?.wants].map((text) =>
    text && (screen?.allowsProse(text) ?? true) ? text : undefined,
  );
  const { calls, failed, mistakes } = reviewCalls(source, tools, reading);
  const sound = calls.filter((call) => !failed.has(call) && !mistakes.calls.has(call));
  // Someone who gave up, or who asked for a change, was not served by a look-up.
  const triedToWrite = calls.some((call) => call.writes && !sound.includes(call));
  const lookUpsCount = stratum !== 'abandoned' && !triedToWrite && !said.some(({ text }) => asksForAction(text));
  const standing = mistakes.hideGoal ? [] : callsThatCount(sound, lookUpsCount);
  const mayWrite = standing.filter((call) => call.writes || !isKnownLookUp(call, tools));
  const doubts = findDoubts(saidIn(source.record), source.isAccepted ? [] : mayWrite, mistakes);
  const objections = new Set([...mistakes.turns, ...doubts.values()]);
  // A goal without one of its writes would fail the agent that makes it.
  const wanted = doubts.size > 0 ? [] : standing;
  // What follows an unwanted write is about the logged agent's mistake, and not what the person came for.
  const unwanted = Math.min(...[...mistakes.calls, ...doubts.keys()].map(({ turn }) => turn));
  const requests = said.filter(({ turn }) => turn <= unwanted && !objections.has(turn));
  const isStructured = wanted.length > 0 && tools.areSeen;
  const values = deriveGoal(wanted, calls);
  // What was tried with the goal's own tools and then given up would contradict the goal.
  const others = calls.filter((call) => !Object.hasOwn(values, call.name) && !mistakes.calls.has(call));
  const givenUp = new Set([...mistakes.values, ...valuesGivenUp(calls, failed)]);
  const stated = statedFacts(said, [...others, ...wanted], reading?.facts ?? []).filter(
    (fact) => !givenUp.has(fold(String(fact[1]))) && (screen?.allowsFact(fact, copied) ?? true),
  );
  // An objection answers the logged agent's mistake, which the agent under test may not make.
  const usable = copied.filter(
    ({ turn, text }) => !objections.has(turn) && ![...mistakes.values].some((value) => mentions(text, value)),
  );
  const lines = scriptedLines(usable, reading ?? guessLineTurns(usable, stated), isStructured ? wanted : []);
  const scripted = [1, ...lines.constraints.map((c) => c.state_at_turn), ...lines.interruptions.map((i) => i.at_turn)];
  const scenario: Scenario = {
    ...blankScenario(draftId(source)),
    persona: `${persona ?? 'A customer.'} ${describeManner(said)}`,
    goal: isStructured ? values : (wants ?? proseGoal(requestIn(requests, screen), wanted)),
    intent: isStructured ? wants : undefined,
    // A user who is told the goal in words still has to know its values.
    facts: namedFacts([...stated, ...(isStructured && !wants ? [] : listLeaves(values)), ...(screen?.answers ?? [])]),
    style_examples: styleExamples(
      usable.filter(({ turn }) => !scripted.includes(turn)),
      stated,
    ),
    opening_utterance: usable[0] === said[0] ? said[0]?.text : undefined,
    ...lines,
    max_turns: Math.max(MIN_TURNS, (said.at(-1)?.turn ?? 0) + SPARE_TURNS),
    now: record.now,
    tags: stratum === 'ordinary' ? tags : [stratum, ...tags],
    origin: {
      run: runId,
      conversation:
        (screen?.allowsName(record.scenario) ?? true) ? record.scenario.trim() || '-' : `number ${source.position}`,
    },
  };
  const changed = [...(screen?.changedArguments ?? [])].filter(
    (argument) => isStructured && Object.hasOwn(values, argument.split('.')[0] ?? ''),
  );
  const uncopied = said.length - copied.length;
  const notes = [
    ...notesOnGoal(
      isStructured ? wanted : [],
      calls.filter((call) => !mistakes.calls.has(call)),
      tools,
    ),
    noteOn('the person objected to it', [...mistakes.calls]),
    noteOn('the person did not plainly accept it', [...doubts.keys()]),
    noteOn(
      'it failed or may have',
      [...failed].filter(({ name, writes }) => writes && !Object.hasOwn(values, name)),
    ),
    lines.constraints.some(({ checker }) => !checker) && 'A constraint without a checker is said but not checked.',
    changed.length > 0 &&
      `Made up or left out of the goal, because they may be personal: ${changed.map((name) => (name.includes('.') ? name : `other arguments of ${name}`)).join(', ')}.`,
    uncopied > 0 && `Not copied, because they may be personal: ${uncopied} of the person's ${said.length} messages.`,
    !screen && 'Copied verbatim: contact details and card numbers were replaced, but names and other details were not.',
  ];
  return { scenario, notes: notes.filter((note) => note !== false) };
}

/** The agent's calls with their screened arguments. What wrote, failed or was a mistake is told from the real ones. */
function reviewCalls(
  { record, screen }: DraftSource,
  tools: KnownTools,
  reading: ModelSummary | undefined,
): { calls: Call[]; failed: Set<Call>; mistakes: Mistakes } {
  const calls = readCalls(record.events, tools.undoes);
  for (const call of calls) {
    const declared = tools.readOnly.get(call.name);
    call.writes = declared !== true && (seemsToWrite(call) ?? (declared === false || onlyAcknowledges(call)));
  }
  const failed = findFailures(calls, record.events);
  const writes = calls.filter((call) => call.writes && !failed.has(call));
  const mistakes = findMistakes(saidIn(record), writes, reading?.objections ?? []);
  const screened = readCalls((screen?.record ?? record).events, {});
  for (const [index, call] of calls.entries()) call.args = screened[index]?.args ?? {};
  return { calls, failed, mistakes };
}

function isKnownLookUp(call: Call, tools: KnownTools): boolean {
  return tools.readOnly.get(call.name) === true || seemsToWrite(call) === false;
}

function noteOn(reason: string, leftOut: readonly Call[]): string | false {
  const names = [...new Set(leftOut.map(({ name }) => name))];
  return names.length > 0 && `A call is left out of the goal, because ${reason}: ${shorten(names.join(', '), 200)}.`;
}

/** The first message that is long enough to ask for something, or as much of it as may be copied. */
function requestIn(said: readonly Said[], screen: Screen | undefined): string | undefined {
  const isRequest = (text: string): boolean => splitWords(text).length >= WORDS_OF_A_REQUEST;
  const texts = said.map((line) => screen?.harmlessPartOf(line) ?? line.text);
  return texts.find(isRequest) ?? (texts[0] || undefined);
}

function proseGoal(request: string | undefined, wanted: readonly Call[]): string {
  const done = [...new Set(wanted.map(({ name }) => spoken(name)))].join(', ');
  if (!request) return done ? `Get this done: ${done}` : UNKNOWN_GOAL;
  return `Get what this asks for: "${shorten(request, 300).toWellFormed()}"${done && ` (${done})`}`;
}

function notesOnGoal(wanted: readonly Call[], calls: readonly Call[], tools: KnownTools): (string | false)[] {
  const names = new Set(wanted.map(({ name }) => name));
  const spare = calls.filter(
    (call) => names.has(call.name) && call.error === undefined && !call.undoneBy && !wanted.includes(call),
  );
  const repeated = [...new Set(spare.map(({ name }) => name))].filter((name) => !tools.readOnly.get(name));
  return [
    wanted.length === 0 && 'The goal is prose, which a model decides. Make it one that a reader could check.',
    wanted.some(({ writes }) => !writes) &&
      (wanted.every((call) => isKnownLookUp(call, tools))
        ? 'Nothing was changed in this conversation, so the goal is its look-ups.'
        : 'The log does not show which of these tools change anything, so the goal is the last call of each.'),
    ...repeated.map(
      (name) =>
        `${name} had other calls, which were look-ups or were refused. An extra call fails this goal unless it is read-only or gives an error.`,
    ),
  ];
}
