import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { type ModelConfig, modelIdentity, modelProblems } from '../../model/config.ts';
import { createModel } from '../../model/create-model.ts';
import type { Model } from '../../model/model.ts';
import { readJudge } from '../../project/judging.ts';
import type { Project } from '../../project/project.ts';
import { scenarioToYaml } from '../../scenario/canonical.ts';
import { folderFor } from '../../scenario/file-names.ts';
import { findFiles } from '../../scenario/files.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { seededRandom } from '../../stats/random.ts';
import { goalModelOf } from '../../user/simulator.ts';
import { InputError } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import { addRemedy } from '../../util/files.ts';
import { inProject } from '../../util/project-scope.ts';
import { mapRules, type Rule, storePolicy } from '../policy/index.ts';
import type { Context } from './context.ts';
import { type Candidate, type Drafter, planDrafts } from './plan.ts';
import { Prover } from './proof.ts';
import { draftProse, failsWrongAgent } from './prose.ts';
import { Reader, withStoredReplies } from './reader.ts';
import { Records } from './records.ts';
import { countDropped, describeTools, type GeneratedScenario, type Generation, toGenerated } from './report.ts';
import { readSources, type Sources } from './sources.ts';
import { Trial } from './trial.ts';

export interface GenerateOptions {
  /** Prompts, policies, tools' schemas and records. By default, the policy of last time or the agent's system prompt. */
  from?: readonly string[];
  /** 20 by default. Those that are there from last time count. */
  count?: number;
  seed?: number;
  /** By default, generated/ in the first folder of scenarios. */
  out?: string;
  /** False sends nothing to the project's model. */
  model?: boolean;
  signal?: AbortSignal;
  onProgress?(step: string): void;
  onWarning?(message: string): void;
  /** Wraps the model, as a budget does. */
  wrapModel?(model: Model, name: string): Model;
}

const DEFAULT_COUNT = 20;
/** Of one thing to test. More would differ only in their ids. */
const MAX_ROUNDS = 3;
const TRIES_PER_ROUND = 3;

/** Writes scenarios for the rules of a policy. It never changes a file that is there. */
export function generateScenarios(project: Project, options: GenerateOptions = {}): Promise<Generation> {
  return inProject(project.root, async () => {
    const { root, settings, suite } = project;
    const { count = DEFAULT_COUNT, signal, onProgress = () => {} } = options;
    const sources = await readSources(project, options.from ?? []);
    const config = options.model === false ? undefined : readJudge(settings)?.config;
    const context = createContext(project, sources, config, options);
    const folder = options.out ? resolve(options.out) : folderFor('generated', settings.scenarios, root);
    const prover = new Prover(project);
    const files = new Map(suite.entries.map(({ scenario, file }) => [scenario.id, file]));
    const scenarios = suite.entries.map(({ scenario }) => scenario);
    const made = new Map<string, GeneratedScenario>();
    const dropped: string[] = [];

    async function keep(candidate: Candidate): Promise<boolean> {
      const { draft } = candidate;
      const { id } = draft.scenario;
      const path = resolve(root, files.get(id) ?? join(folder, `${id}.yaml`));
      if (made.has(id)) return false;
      if (!existsSync(path)) {
        const proven = prover.prove(draft);
        const problem = typeof proven === 'string' ? proven : await candidate.review();
        if (problem || typeof proven === 'string') return !dropped.push(problem ?? '');
        writeScenario(path, proven, candidate);
        prover.add(proven);
        scenarios.push(proven);
        made.set(id, toGenerated(draft, relative(root, path), 'written'));
      } else made.set(id, toGenerated(draft, relative(root, path), 'kept'));
      onProgress(`${made.size} of ${count} scenarios…`);
      return true;
    }

    async function playRound(drafters: readonly Drafter[]): Promise<void> {
      for (const next of drafters) {
        for (let tries = 0; tries < TRIES_PER_ROUND && made.size < count; tries++) {
          signal?.throwIfAborted();
          const candidate = await next();
          if (!candidate || (await keep(candidate))) break;
        }
      }
    }

    let plan: Awaited<ReturnType<typeof planDrafts>> | undefined;
    let stoppedBecause: string | undefined;
    try {
      plan = await planDrafts(context, onProgress);
      await playRound(plan.drafters);
      const tested = new Set([...made.values()].flatMap(({ rules }) => rules));
      const ofTools = new Set(plan.actions.flatMap(({ rules }) => rules));
      const untested = sources.rules.filter((rule) => !tested.has(rule.id) && !ofTools.has(rule));
      const prose = listProseDrafters(untested, project, context);
      await playRound(prose);
      for (let round = 1; round < MAX_ROUNDS; round++) await playRound([...plan.drafters, ...prose]);
    } catch (error) {
      if (!signal?.aborted && !(error instanceof Fault)) throw error;
      stoppedBecause = signal?.aborted ? 'It was interrupted.' : (error as Fault).message;
    }
    if (sources.policyFiles.length > 0) storePolicy(root, sources.policyFiles, sources.rules, scenarios);
    const reached = new Set((await findFiles(settings.scenarios, root, [])).files.map(({ path }) => path));
    const generated = [...made.values()];
    return {
      folder: relative(root, folder) || '.',
      inSuite: generated.every(({ file }) => reached.has(resolve(root, file))),
      wanted: count,
      model: config?.model,
      scenarios: generated,
      rules: mapRules(sources.rules, scenarios),
      tools: describeTools(plan?.actions ?? [], generated),
      dropped: countDropped(dropped),
      stoppedBecause,
    };
  });
}

function createContext(
  project: Project,
  sources: Sources,
  config: ModelConfig | undefined,
  options: GenerateOptions,
): Context {
  const { seed = 0, signal = new AbortController().signal, onWarning, wrapModel = (plain) => plain } = options;
  const [problem] = config ? modelProblems(config, process.env) : [];
  if (problem) throw new InputError(`${problem.message} Or generate with --no-model.`);
  const model =
    config &&
    withStoredReplies(
      wrapModel(createModel(config, { onWarning, root: project.root }), config.model),
      modelIdentity(config),
      project.root,
    );
  const frozen = project.settings.now;
  const now = new Date(frozen ?? new Date().toISOString().slice(0, 10));
  return {
    rules: sources.rules,
    tools: sources.tools,
    records: new Records(sources.state),
    now,
    isClockFrozen: frozen !== undefined,
    reader: model && new Reader(model, signal),
    startTrial: () => new Trial(sources.state, { now, context: {}, conversationId: 'generate', signal }),
    randomFor: (purpose) => seededRandom(`${seed} ${purpose}`),
  };
}

/** A prose goal takes a model to write, and one to decide it in a run. */
function listProseDrafters(rules: readonly Rule[], { users: [user] }: Project, context: Context): Drafter[] {
  if (!context.reader || !user || !goalModelOf(user.config)) return [];
  return rules.map((rule): Drafter => {
    const earlier: string[] = [];
    return async () => {
      const draft = await draftProse(rule, earlier, context);
      if (!draft) return undefined;
      earlier.push(String(Object(draft.scenario).opening_utterance));
      const review = async (): Promise<string | undefined> =>
        (await failsWrongAgent(draft, user.prompts.goal_check, context))
          ? undefined
          : 'its goal check does not fail a wrong agent';
      return { draft, openRules: [], review };
    };
  });
}

function writeScenario(path: string, scenario: Scenario, { draft, openRules }: Candidate): void {
  const list = (heading: string, rules: readonly Rule[]): string[] =>
    rules.length > 0 ? [heading, ...[...new Set(rules)].map(({ id, text }) => `  ${id}: ${text}`)] : [];
  const header = [
    'Written by `sparring scenarios generate`, which never changes it again.',
    ...list('It tests:', draft.rules),
    ...list('It assumes that these do not forbid what it asks for:', openRules),
  ];
  try {
    mkdirSync(join(path, '..'), { recursive: true });
    writeFileSync(path, `${header.map((line) => `# ${line}\n`).join('')}${scenarioToYaml(scenario)}`, { flag: 'wx' });
  } catch (error) {
    throw addRemedy(error, path);
  }
}
