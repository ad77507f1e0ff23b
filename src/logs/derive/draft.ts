import { digest } from '../../base/digest.ts';
import { shorten } from '../../base/text.ts';
import { type Call, callsOf } from '../../check/calls.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { spoken } from '../../scenario/describe.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Undoes } from '../../world/tool.ts';
import { namedFacts, statedFacts } from './facts.ts';
import { callsThatCount, goalOf, leavesOf } from './goal.ts';
import { guessLineTurns, scriptedLines } from './lines.ts';
import type { Reading } from './reading.ts';
import type { Stratum } from './sample.ts';
import { type Said, saidIn } from './turns.ts';
import { mannerOf, styleExamples } from './voice.ts';
import { asksForAction, seemsToWrite } from './writes.ts';

/** What a project adds to the log. */
export interface KnownTools {
  /** By the tool's name. */
  readOnly: ReadonlyMap<string, boolean>;
  undoes: Record<string, Undoes[]>;
  /** Where the agent's calls cannot be seen, a goal that names them would not load. */
  areSeen: boolean;
}

export interface Source {
  runId: string;
  /** Scrubbed. */
  record: ConversationRecord;
  stratum: Stratum;
  tags: string[];
}

export interface Draft {
  scenario: Scenario;
  /** What whoever reads the draft should look at. */
  notes: string[];
}

const SPARE_TURNS = 2;
const FEWEST_TURNS = 8;
const WORDS_OF_A_REQUEST = 4;

/** Made from the content, so that importing a log again gives the same ids, and two logs cannot clash. */
export function draftId({ scenario, replicate, events }: ConversationRecord): string {
  const name = scenario
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join('-')
    .slice(0, 24)
    .replace(/-$/, '');
  return ['log', name, digest([scenario, replicate, events]).slice(0, 6)].filter(Boolean).join('-');
}

export function draftOf({ runId, record, stratum, tags }: Source, tools: KnownTools, reading?: Reading): Draft {
  const said = saidIn(record);
  const calls = callsOf(record.events, tools.undoes);
  for (const call of calls) {
    const declared = tools.readOnly.get(call.name);
    call.writes = declared !== true && (seemsToWrite(call) ?? declared === false);
  }
  // Someone who gave up, or who asked for a change, was not served by a look-up.
  const lookUpsCount = stratum !== 'abandoned' && !said.some(({ text }) => asksForAction(text));
  const wanted = callsThatCount(calls, lookUpsCount);
  const isStructured = wanted.length > 0 && tools.areSeen;
  const values = goalOf(wanted, calls);
  // What was tried with the goal's own tools and then given up would contradict the goal.
  const others = calls.filter(({ name }) => !Object.hasOwn(values, name));
  const stated = statedFacts(said, [...others, ...wanted], reading?.facts ?? []);
  const lines = scriptedLines(said, reading ?? guessLineTurns(said, stated), isStructured ? wanted : []);
  const scripted = [1, ...lines.constraints.map((c) => c.state_at_turn), ...lines.interruptions.map((i) => i.at_turn)];
  const scenario: Scenario = {
    id: draftId(record),
    persona: `${reading?.persona || 'A customer.'} ${mannerOf(said)}`,
    goal: isStructured ? values : (reading?.wants ?? proseGoal(said, wanted)),
    intent: isStructured ? reading?.wants : undefined,
    // A user who is told the goal in words still has to know its values.
    facts: namedFacts(isStructured && !reading ? stated : [...stated, ...leavesOf(values)]),
    context: {},
    expect: [],
    style_examples: styleExamples(
      said.filter(({ turn }) => !scripted.includes(turn)),
      stated,
    ),
    opening_utterance: said[0]?.text,
    ...lines,
    rules: [],
    hold_open: false,
    max_turns: Math.max(FEWEST_TURNS, (said.at(-1)?.turn ?? 0) + SPARE_TURNS),
    seed: 0,
    now: record.now,
    tags: stratum === 'ordinary' ? tags : [stratum, ...tags],
    origin: { run: runId, conversation: record.scenario.trim() || '-' },
  };
  return { scenario, notes: notesOn(scenario, isStructured ? wanted : [], calls, tools) };
}

function proseGoal(said: readonly Said[], wanted: readonly Call[]): string {
  const request = said.find(({ words }) => words >= WORDS_OF_A_REQUEST) ?? said[0];
  const done = [...new Set(wanted.map(({ name }) => spoken(name)))].join(', ');
  return `Get what this asks for: "${shorten(request?.text ?? '', 300).toWellFormed()}"${done && ` (${done})`}`;
}

function notesOn(scenario: Scenario, wanted: readonly Call[], calls: readonly Call[], tools: KnownTools): string[] {
  const names = new Set(wanted.map(({ name }) => name));
  const spare = calls.filter(
    (call) => names.has(call.name) && call.error === undefined && !call.undoneBy && !wanted.includes(call),
  );
  const repeated = [...new Set(spare.map(({ name }) => name))].filter((name) => !tools.readOnly.get(name));
  const notes = [
    wanted.length === 0 && 'The goal is prose, which a model decides. Make it one that a reader could check.',
    wanted.some(({ writes }) => !writes) && 'Nothing was changed in this conversation, so the goal is its look-ups.',
    ...repeated.map(
      (name) =>
        `${name} had other calls, which were look-ups or were refused. An extra call fails this goal unless it is read-only or gives an error.`,
    ),
    scenario.constraints.some(({ checker }) => !checker) && 'A constraint without a checker is said but not checked.',
  ];
  return notes.filter((note) => note !== false);
}
