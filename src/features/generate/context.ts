import { fold } from '../../check/scalar.ts';
import { isEnglish, isForeign } from '../../check/text/language.ts';
import { modelIdentity, modelProblems } from '../../model/config.ts';
import { createModel } from '../../model/create-model.ts';
import type { Model } from '../../model/model.ts';
import { readJudge } from '../../project/judging.ts';
import type { Project } from '../../project/project.ts';
import { type Random, seededRandom } from '../../stats/random.ts';
import { InputError } from '../../util/errors.ts';
import type { Rule } from '../policy/index.ts';
import { Reader, withStoredReplies } from './reader.ts';
import { Records } from './records.ts';
import type { Sources, ToolSpec } from './sources.ts';
import { Trial } from './trial.ts';

/** What every step of generating works from. */
export interface Context {
  rules: readonly Rule[];
  /** The ids of those that a person has said to be in no scenario's way. */
  assumed: ReadonlySet<string>;
  isEnglish: boolean;
  tools: readonly ToolSpec[];
  records: Records;
  /** The project's frozen clock, or else the start of today. */
  now: Date;
  isClockFrozen: boolean;
  /** Undefined without a model. */
  reader?: Reader;
  modelName?: string;
  /** On the initial state. */
  startTrial(): Trial;
  /** The same draws for the same seed and purpose, whatever else was drawn. */
  randomFor(purpose: string): Random;
}

export interface ContextOptions {
  seed?: number;
  /** False sends nothing to the project's model. */
  model?: boolean;
  signal?: AbortSignal;
  onWarning?(message: string): void;
  /** Wraps the model, as a budget does. */
  wrapModel?(model: Model, name: string): Model;
}

export function createContext(
  { root, settings }: Project,
  { rules, assumed, tools, state }: Sources,
  options: ContextOptions,
): Context {
  const { seed = 0, signal = new AbortController().signal, onWarning, wrapModel = (plain) => plain } = options;
  const config = options.model === false ? undefined : readJudge(settings)?.config;
  const [problem] = config ? modelProblems(config, process.env) : [];
  if (problem) throw new InputError(`${problem.message} Or generate with --no-model.`);
  const model = config && wrapModel(createModel(config, { onWarning, root }), config.model);
  const now = new Date(settings.now ?? new Date().toISOString().slice(0, 10));
  return {
    rules,
    assumed: new Set(assumed),
    isEnglish: isInEnglish(rules),
    tools,
    records: new Records(
      state,
      rules.map(({ text }) => text),
    ),
    now,
    isClockFrozen: settings.now !== undefined,
    reader: model && new Reader(withStoredReplies(model, modelIdentity(config), root), signal),
    modelName: config?.model,
    startTrial: () => new Trial(state, { now, context: {}, conversationId: 'generate', signal }),
    randomFor: (purpose) => seededRandom(`${seed} ${purpose}`),
  };
}

/** By most of its sentences, as one name in another script makes a sentence foreign. */
function isInEnglish(rules: readonly Rule[]): boolean {
  const foreign = rules.map(({ text }) => fold(text)).filter((text) => !isEnglish(text) && isForeign(text));
  return foreign.length * 2 < rules.length || rules.length === 0;
}
