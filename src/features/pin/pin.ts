import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import { withoutCredentials } from '../../redact/credentials.ts';
import { withoutSecrets } from '../../redact/secrets.ts';
import { resolveRun } from '../../run/resolve.ts';
import { scenarioIdentity, scenarioToYaml } from '../../scenario/canonical.ts';
import { describeGoal } from '../../scenario/describe.ts';
import { findPaths } from '../../scenario/files.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { inProject } from '../../util/project-scope.ts';
import { findResult } from '../runs/index.ts';
import { UNSCREENED } from './continue.ts';
import { credentialsGiven } from './credentials.ts';
import { withDeclines } from './declines.ts';
import { draftFrom } from './draft.ts';
import { listExchanges } from './exchanges.ts';
import { checkIsNew, draftsFolder, fileFor, suiteFolder, writeScenario } from './file.ts';
import { type GoalOptions, hasGoal, readGoal, withFactsFor, withGoal } from './goal.ts';
import { type Lines, toPinnedLines } from './lines.ts';
import { projectWith } from './project.ts';
import { copyToolRecordings } from './recordings.ts';
import { pinFaults, withLines, withoutUnsaidLines, withRoomFor } from './scenario.ts';

const DATE = /\b\d{4}-\d\d-\d\d/;

export interface PinOptions extends GoalOptions {
  /** Which of the scenario's conversations. The default is the first that did not pass. */
  replicate?: number;
  /** The new scenario's id. */
  id?: string;
  /** A YAML file or a folder. The default is the suite's folder, or drafts/ for a scenario that has to be read first. */
  out?: string;
  /** Added to the scenario's own, for the judge. */
  expect?: string[];
  /** Copies lines and values that may be personal, for logs that hold no real people's details. */
  verbatim?: boolean;
}

export interface Pin {
  id: string;
  file: string;
  /** `draft`: the file is not part of the suite. `in_suite`: the suite had the same scenario, so nothing was written. */
  status: 'written' | 'draft' | 'in_suite';
  from: { runId: string; scenario: string; replicate: number; passed: boolean | null };
  /** How many of the user's messages are replayed, and how many there were. */
  lines: number;
  messages: number;
  notes: string[];
}

interface Pinned extends Lines {
  scenario: Scenario;
  needsReading: boolean;
  notes: (string | false)[];
}

/** Writes a scenario that replays a conversation's user until the agent answers otherwise. It calls no model. */
export function pinConversation(
  project: Project,
  run: StoredRun,
  name: string,
  options: PinOptions = {},
): Promise<Pin> {
  return inProject(project.root, () => pin(project, run, findResult(run, name, options.replicate), options));
}

/** Refuses what is wrong whatever the conversation, so that a chat can do so before it starts. */
export function checkPinOptions(project: Project, options: PinOptions): void {
  const { id, out = suiteFolder(project) ?? draftsFolder(project) } = options;
  readGoal(options);
  if (options.intent?.trim() === '') throw new InputError('The intent is empty.');
  if (id?.trim() === '') throw new InputError('The id is empty.');
  const taken = project.suite.entries.find(({ scenario }) => scenario.id === id);
  if (taken) throw new InputError(`"${id}" is already used in ${taken.file}. Choose another id.`);
  const file = fileFor(id ?? '', out);
  if (id !== undefined || file === resolve(out)) checkIsNew(file);
}

async function pin(project: Project, run: StoredRun, result: Result, options: PinOptions): Promise<Pin> {
  checkPinOptions(project, options);
  if (result.turns === 0)
    throw new InputError(`${result.scenario} has no message from the user, so there is nothing to pin.`);
  const base = run.scenarios().get(result.scenario)?.scenario;
  const made =
    base && hasGoal(base) ? fromScenario(project, run, result, base, options) : fromLog(project, run, result, options);
  const { value: content, wasChanged: hadCredentials } = withoutCredentials(
    { ...made.scenario, expect: [...made.scenario.expect, ...(options.expect ?? [])] },
    { known: credentialsGiven(run.conversation(result)), except: base && hasGoal(base) ? base : undefined },
  );
  const counts = {
    from: { runId: run.id, scenario: result.scenario, replicate: result.replicate, passed: passedOf(result) },
    lines: made.pinned.filter(({ say }) => say).length,
    messages: made.messages,
  };
  const identity = scenarioIdentity(content);
  const same = project.suite.entries.find(({ scenario }) => scenario.pinned && scenarioIdentity(scenario) === identity);
  if (same)
    return { id: same.scenario.id, file: resolve(project.root, same.file), status: 'in_suite', ...counts, notes: [] };

  const id = options.id ?? freeId(project, content.id, options.out);
  const scenario = { ...content, id, tags: [...new Set([...content.tags, 'pinned'])] };
  const obstacle = await findObstacle(projectWith(project, scenario), id);
  const place = options.out ?? (made.needsReading || hadCredentials || obstacle ? undefined : suiteFolder(project));
  const file = fileFor(id, place ?? draftsFolder(project));
  const yaml = scenarioToYaml(scenario);
  const safe = withoutSecrets(yaml);
  const notes = [
    ...made.notes,
    made.cutBecause && `The pinned lines end early, because ${made.cutBecause}.`,
    obstacle && `The project cannot run it yet. ${obstacle}`,
    (hadCredentials || safe !== yaml) &&
      'Credentials or card numbers were taken out. Put test values in place of [secret].',
  ].flatMap((note) => note || []);
  const comments = [`Pinned from run ${run.id}.`, ...notes].map((line) => `# ${line.replace(/\s+/g, ' ')}\n`);
  writeScenario(file, comments.join('') + safe, { isDraft: place === undefined });
  // The recordings are of calls with the real values, and cassettes are committed too.
  if (!hadCredentials) copyToolRecordings(project, run, result, id);
  const reached = await findPaths(project.settings.scenarios, project.root, [draftsFolder(project)]);
  return { id, file, status: reached.has(file) ? 'written' : 'draft', ...counts, notes };
}

/** The goal and the checks stay those of the scenario, so a failure stays one until the agent is put right. */
function fromScenario(project: Project, run: StoredRun, result: Result, base: Scenario, options: PinOptions): Pinned {
  if (options.accept) {
    throw new InputError(`${base.id} has a goal of its own, so --accept does not apply. To replace it, use --goal.`);
  }
  if (base.tags.includes(UNSCREENED)) {
    throw new InputError(
      `${run.id} is a fork of a log, with its personal details. Pin the logged conversation itself.`,
    );
  }
  const record = run.conversation(result);
  if (record.withheld) {
    throw new InputError(
      `${base.id} holds credentials that cannot be put back here. Pin it on the machine that ran it.`,
    );
  }
  const wasChat = run.manifest.purpose === 'chat';
  const lines = toPinnedLines(record, base, project.masks, { wasChat });
  const goal = readGoal(options);
  // A goal of no call leaves the user asking for what it did before.
  const former =
    goal && describeGoal(goal) === '' ? (base.intent ?? (describeGoal(base.goal) || undefined)) : undefined;
  const intent = options.intent ?? (goal ? former : base.intent);
  const aimed = withDeclines(
    goal ? withFactsFor({ ...base, goal, intent }) : { ...base, intent },
    listExchanges(record.events),
  );
  const played = wasChat
    ? withRoomFor(withoutUnsaidLines(aimed, record), result.turns, project)
    : withRoomFor(aimed, result.turns, project, 0);
  const dropped = base.constraints.filter((constraint) => !played.constraints.includes(constraint));
  const scenario: Scenario = {
    ...(lines.pinned.length > 0 ? withLines(played, lines.pinned) : played),
    id: `${base.id}-pinned`,
    // The lines may name days, so they keep their clock when the project's moves on.
    now: record.now,
    ...(base.faults && { faults: pinFaults(base.faults, record) }),
  };
  const names = dropped.map(({ id }) => id).join(', ');
  const notes = [dropped.length > 0 && `Left out, because the user never stated them: the constraints ${names}.`];
  return { ...lines, scenario, needsReading: run.manifest.imported_from !== undefined, notes };
}

/** For a log, and for a free chat, whose words are the tester's own and so stay as they are. */
function fromLog(project: Project, run: StoredRun, result: Result, options: PinOptions): Pinned {
  const { imported_from, created, system } = run.manifest;
  const privacy = !imported_from ? 'exact' : options.verbatim ? 'verbatim' : 'screened';
  const record = run.conversation(result);
  const draft = draftFrom(project, run, result, privacy);
  const { scenario: aimed, isGuess } = withGoal(draft, result, options, project);
  const lost = `Screening left no value for ${draft.lost.join(', ')}, which the person gave, so the user could not give it.`;
  const isIncomplete = draft.lost.length > 0 && !isGuess;
  if (isIncomplete && options.out !== undefined) {
    throw new InputError(
      `${lost} Leave out --out to get a draft, and put test values in its facts and goal. For logs with no real people's details, use --verbatim.`,
    );
  }
  const lines = toPinnedLines(record, undefined, project.masks, { screen: draft.screen });
  const scenario: Scenario = {
    ...withRoomFor(withLines(aimed, lines.pinned), lines.messages, project),
    id: aimed.id.replace(/^log-(?:chat-)?/, imported_from ? 'pinned-' : 'chat-'),
    // A goal that was reached by saying "tomorrow" holds only on the day of the chat.
    now:
      record.now ??
      (!imported_from && system.sets_clock && DATE.test(JSON.stringify(aimed.goal)) ? created : undefined),
    tags: imported_from ? aimed.tags : [],
  };
  const notes = [
    draft.lost.length > 0 &&
      `${lost} Put test values in its facts and goal before you run it, or its verdict will be wrong.`,
    options.accept === true &&
      typeof aimed.goal === 'string' &&
      '--accept found no calls that show what was right, so the goal is what the person asked for. If the agent was right not to do that, pin again with --goal.',
    options.accept === true &&
      describeGoal(aimed.goal) === '' &&
      'The goal is only that nothing is changed. To check what the agent says too, pin again with --expect.',
    isGuess &&
      'The goal is only what the person asked for, since the agent may have got it wrong. Check it, or pin again with --goal or --accept.',
    privacy === 'screened' &&
      "Only lines and values that are known to be harmless were copied, and some are made up. For logs with no real people's details, use --verbatim.",
    privacy === 'verbatim' && 'Contact details and card numbers were replaced, but names and other details were not.',
  ];
  return { ...lines, scenario, needsReading: isGuess || imported_from !== undefined, notes };
}

/** Why `run` would refuse the scenario, and with it the whole suite, such as a prose goal with no model to decide it. */
async function findObstacle(project: Project, id: string): Promise<string | undefined> {
  try {
    await resolveRun(project, { selection: { ids: [id] }, cassettes: 'replay', agent: () => '' });
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.problems.map(({ message }) => message).join(' ');
    throw error;
  }
}

function freeId(project: Project, wanted: string, out: string | undefined): string {
  const ids = new Set(project.suite.entries.map(({ scenario }) => scenario.id));
  const places = out === undefined ? [suiteFolder(project) ?? [], draftsFolder(project)].flat() : [out];
  const isTaken = (id: string): boolean => ids.has(id) || places.some((place) => existsSync(fileFor(id, place)));
  let id = wanted;
  for (let number = 2; isTaken(id); number++) id = `${wanted}-${number}`;
  return id;
}
