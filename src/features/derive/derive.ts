import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createModel, type ModelOptions } from '../../model/create-model.ts';
import type { Model } from '../../model/model.ts';
import { scenarioToYaml } from '../../scenario/canonical.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import { inProject } from '../../util/project-scope.ts';
import { grouped } from '../../util/text.ts';
import { type DraftSource, draftId, draftScenario } from './draft.ts';
import { hideFromGit } from './hide.ts';
import { readWithModel } from './reading.ts';
import { type ConversationSample, MAX_DRAFTS, type Stratum, sampleConversations } from './sample.ts';
import { type DeriveSetting, loadDeriveSetting } from './setting.ts';
import { prepareSources } from './sources.ts';

const HEADER = 'Drafted from a logged conversation. Read it before you move it to your scenarios.';
const UNREADABLE_REPLY = "The model's reply could not be read, so this was drafted without it.";

export interface DeriveOptions extends ModelOptions {
  /** How many conversations. The default is 20. */
  sample?: number;
  seed?: number;
  /** The default is drafts/ in the run's project. */
  out?: string;
  /** By default the one in the run's project, if there is one. */
  projectFile?: string;
  /** False drafts without the project's model. */
  model?: boolean;
  /** Copies lines and values that may be personal, for logs that hold no real people's details. */
  verbatim?: boolean;
  /** The most model calls at once. The default is 8. */
  concurrency?: number;
  signal?: AbortSignal;
  /** Wraps the project's model, as a budget does. */
  wrapModel?(model: Model, name: string, prices?: DeriveSetting['prices']): Model;
  onProgress?: (done: number, of: number) => void;
}

export interface DraftEntry {
  id: string;
  file: string;
  stratum: Stratum;
  /** `kept` and `in_suite`: this conversation was drafted before, and its file was left alone. */
  status: 'written' | 'kept' | 'in_suite';
  /** For a draft that was written: the tools that its goal names. None for a prose goal. */
  goalTools?: string[];
  notes?: string[];
}

export interface Derivation {
  runId: string;
  conversations: number;
  seed: number;
  folder: string;
  model: string | null;
  verbatim: boolean;
  /** The log's users were a benchmark's, so its drafts do not count as anchored in real traffic. */
  usersWereSimulated: boolean;
  strata: ConversationSample['strata'];
  drafts: DraftEntry[];
}

/** Drafts a scenario file from each conversation in a seeded, stratified sample of an imported run. */
export async function deriveScenarios(run: StoredRun, options: DeriveOptions = {}): Promise<Derivation> {
  const { sample = 20, seed = 0, concurrency = 8, verbatim = false, signal } = options;
  checkRequest(run, sample);
  const setting = await loadDeriveSetting(run.root, options.projectFile);
  const config = options.model === false ? undefined : setting.model;
  const plain = config && inProject(run.root, () => createModel(config, { ...options, root: run.root }));
  const model = plain && (options.wrapModel?.(plain, config.model, setting.prices) ?? plain);
  const folder = resolve(options.out ?? join(run.root, 'drafts'));
  const { chosen, strata } = sampleConversations(run, sample, seed);
  const jobs = prepareSources(run, chosen, setting.personalFields, verbatim).map((source) => ({
    source,
    entry: entryFor(source, folder, setting),
  }));
  const waiting = jobs.filter(({ entry }) => entry.status === 'written');
  const files = waiting.map(({ entry }) => entry.file);
  hideFromGit(folder, files);

  let done = 0;
  async function work(): Promise<void> {
    for (let job = waiting.shift(); job; job = waiting.shift()) {
      const { record } = job.source.screen ?? job.source;
      const reading =
        model && (await inProject(run.root, () => readWithModel(model, record, signal).catch(adviseResuming)));
      const { scenario, notes } = draftScenario(job.source, setting.tools, reading);
      if (model && !reading) notes.push(UNREADABLE_REPLY);
      const comments = [HEADER, ...notes].map((line) => `# ${line}\n`).join('');
      writeFileSync(job.entry.file, comments + scenarioToYaml(scenario), { flag: 'wx' });
      job.entry.notes = notes;
      job.entry.goalTools = typeof scenario.goal === 'string' ? [] : Object.keys(scenario.goal);
      options.onProgress?.(++done, files.length);
    }
  }
  // After a failure no further call is made, and those under way are still written.
  const workers = Array.from({ length: Math.max(1, concurrency) }, () => work().finally(() => waiting.splice(0)));
  for (const outcome of await Promise.allSettled(workers)) if (outcome.status === 'rejected') throw outcome.reason;

  return {
    runId: run.id,
    conversations: run.results().length,
    seed,
    folder,
    model: config?.model ?? null,
    verbatim,
    usersWereSimulated: run.manifest.simulated_user !== undefined,
    strata,
    drafts: jobs.map(({ entry }) => entry),
  };
}

function checkRequest({ id, manifest }: StoredRun, sample: number): void {
  if (!Number.isInteger(sample) || sample < 1 || sample > MAX_DRAFTS) {
    throw new InputError(`The sample must be a whole number from 1 to ${grouped(MAX_DRAFTS)}.`);
  }
  if (manifest.simulated_user && !manifest.imported_from) {
    throw new InputError(`Run ${id} was simulated from scenarios. Derive from logs, after: sparring runs import PATH`);
  }
}

function entryFor(source: DraftSource, folder: string, { inSuite }: DeriveSetting): DraftEntry {
  const { record, stratum } = source;
  const fresh = draftId(source);
  const fileFor = (id: string): string => join(folder, `${id}.yaml`);
  // A verbatim draft of the same conversation may have the log's own name in its id.
  for (const id of [fresh, draftId({ record })]) {
    const moved = inSuite.get(id);
    if (existsSync(fileFor(id))) return { id, file: fileFor(id), stratum, status: 'kept' };
    if (moved) return { id, file: moved, stratum, status: 'in_suite' };
  }
  return { id: fresh, file: fileFor(fresh), stratum, status: 'written' };
}

/** A model's failure stops the command, and the drafts so far are kept. */
function adviseResuming(cause: unknown): never {
  if (!(cause instanceof Fault)) throw cause;
  const advice = 'Run this again to go on from the drafts so far, or add --no-model to draft without the model.';
  throw new InputError(`${cause.message}\n${advice}`, { cause });
}
