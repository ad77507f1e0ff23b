import type { AgentAdapter } from '../agent/adapter.ts';
import { functionAdapter } from '../agent/adapters/function.ts';
import { adaptersOf, agentModelOf, readCapabilities, type SystemConfig } from '../agent/config.ts';
import { whyUnfaultable } from '../agent/faultable.ts';
import type { CassetteMode } from '../cassette/recording.ts';
import { type CassetteStore, fileStore } from '../cassette/store.ts';
import type { RepeatedTurns } from '../engine/faults/inject.ts';
import { isolate } from '../engine/isolate-middleware.ts';
import type { MiddlewareFactory } from '../engine/middleware.ts';
import type { EngineSetup } from '../engine/setup.ts';
import { type ModelConfig, modelProblems } from '../model/config.ts';
import { modelFamily } from '../model/family.ts';
import { checkVersion } from '../project/check-version.ts';
import { systemPath, userPath } from '../project/declarations.ts';
import { ProblemList } from '../project/problem-list.ts';
import { choose, type Project } from '../project/project.ts';
import { DEFAULT_CONCURRENCY } from '../project/schema.ts';
import { agentIdentity, type Identity, withAgentVariables, withWrittenSettings } from '../project/sources.ts';
import type { SuiteEntry } from '../scenario/scenario.ts';
import type { ModelInfo } from '../store/manifest.ts';
import type { NewRun } from '../store/run-writer.ts';
import type { StoredRun } from '../store/stored-run.ts';
import { ruleToolProblems } from '../user/rule-tools.ts';
import { createSimulator, goalModelOf, type UserDefinition } from '../user/simulator.ts';
import { digest } from '../util/digest.ts';
import { inProject } from '../util/project-scope.ts';
import type { PlanOptions } from './options.ts';
import { createScorer, type ScorePolicy } from './scoring/scorer.ts';
import { selectEntries } from './select.ts';
import { currentSources } from './sources/sources.ts';
import type { AgentFunction } from './sources/tool-code.ts';
import { checkOptions, checkPassedAgain, createSpec, type RunSpec } from './spec.ts';

/** How a workflow's run, such as a rerun or a fork, differs from the one that the caller's options ask for. */
export interface Variation extends Partial<RunSpec> {
  /** Added to the agent's name in the manifest. */
  label?: string;
  /** Takes the caller's middleware, and adds the workflow's own. */
  middleware?(given: readonly MiddlewareFactory[]): MiddlewareFactory[];
  scorePolicy?: ScorePolicy;
  /** For the scenario's injected faults. */
  repeated?: RepeatedTurns;
  /** The default is the project's cassette folder. */
  cassetteStore?: CassetteStore;
}

/** A run that is checked and ready to start. It holds nothing that needs closing. */
export interface ResolvedRun extends Pick<EngineSetup, 'middleware' | 'simulator' | 'score' | 'onWarning'> {
  project: Project;
  spec: RunSpec;
  /** In the order in which they start. */
  entries: readonly SuiteEntry[];
  /** What the manifest will say, less the count of planned conversations. */
  run: Omit<NewRun, 'planned'>;
  resume?: StoredRun;
  system: SystemConfig;
  /** The code of the agent that the project file names. */
  agent?: Identity;
  /** The agent that was passed in code instead. */
  given?: AgentFunction & { adapter: AgentAdapter };
  cassetteStore: CassetteStore;
  concurrency: number;
}

/** Checks all that can be checked without loading the agent. It calls no model and writes nothing. */
export function resolveRun(
  project: Project,
  options: PlanOptions = {},
  variation: Variation = {},
): Promise<ResolvedRun> {
  const runAt = new Error();
  return inProject(project.root, () => resolveInProject(project, options, variation, runAt));
}

async function resolveInProject(
  project: Project,
  options: PlanOptions,
  { label, middleware: addMiddleware, scorePolicy, repeated, cassetteStore, ...changes }: Variation,
  runAt: Error,
): Promise<ResolvedRun> {
  checkOptions(options);
  if (options.resume) checkPassedAgain(options.resume, options);
  const { root, settings, suite, written } = project;
  const { agent, adapter, middleware = [], onWarning = () => {} } = options;
  const spec = { ...createSpec(project, options), ...changes };
  const { selection } = spec;
  const system = choose(project.systems, 'system', spec.system);
  const user = choose(project.users, 'simulated user', spec.user);
  const entries = selectEntries(suite.entries, spec);
  // Where workers make the model calls, this process needs no keys, as in a replay.
  const mode = options.executor ? 'replay' : spec.cassettes;

  const problemList = new ProblemList(project.document);
  checkUser(user, entries, mode, problemList);
  for (const message of ruleToolProblems(user.config, entries, project.tools))
    problemList.add(userPath(user.name), message);
  const given = agent ? functionAdapter(agent, system.speaks_first) : adapter;
  const identity = await problemList.attempt(systemPath(settings, system.name), () =>
    given ? undefined : withWrittenSettings(agentIdentity(system, root), written, system.name),
  );
  const scenarios = entries.map(({ scenario }) => scenario);
  if (!given) checkVersion(project, system, scenarios, problemList);
  const faulty = scenarios.filter(({ faults }) => faults?.length);
  for (const { id, faults = [] } of faulty) {
    const reason = faults.map((fault) => whyUnfaultable(fault, system, project.tools, given)).find(Boolean);
    if (reason)
      problemList.add(systemPath(settings, system.name), `${id} has a fault that cannot be injected: ${reason}.`);
  }
  problemList.throwIfAny();

  const simulator = createSimulator(user, { root, onWarning });
  const { seesTools, setsClock } = readCapabilities(system, root, given);
  const goalModel = goalModelOf(user.config);
  const scorer = createScorer(project, simulator, { mode, entries, onWarning, policy: scorePolicy });
  const agentCode = identity && withAgentVariables(identity, written, system.name);
  const isPartial = entries.length < suite.entries.length || selection?.by_outcome || selection?.shard;
  const concurrency = options.concurrency ?? settings.concurrency ?? DEFAULT_CONCURRENCY;
  const run: ResolvedRun['run'] = {
    suite_digest: suite.digest,
    suite_size: suite.entries.length,
    replicates: spec.replicates,
    first_replicate: spec.firstReplicate,
    system: {
      name: label ? `${system.name} (${label})` : system.name,
      adapter: agent ? 'agent' : given ? 'custom' : adaptersOf(system).join(),
      digest: identity?.digest ?? digest(given?.digest ?? String(agent ?? given?.open)),
      ...modelInfo(agentModelOf(system)),
      sees_tools: seesTools,
      sets_clock: setsClock,
    },
    simulated_user: {
      name: user.name,
      provider: user.config.provider,
      version: simulator.version,
      ...(user.config.provider !== 'rules' && modelInfo(user.config)),
    },
    goal_check: goalModel && modelInfo(goalModel),
    judge: scorer.judge,
    instrument: {
      simulated_user: simulator.version,
      ...project.instrument,
      ...(middleware.length > 0 && { middleware: digest(middleware.map(String)) }),
      ...(adapter && { adapter: 'custom' }),
    },
    sources: currentSources(project, agentCode),
    selection: isPartial ? selection : undefined,
    purpose: spec.purpose,
    rerun_of: spec.rerunOf,
    cassette_mode: spec.cassettes,
    personal_fields: project.masks.personalFields.size > 0 ? [...project.masks.personalFields] : undefined,
    prices: settings.prices,
    concurrency,
  };
  const isolated = middleware.map(isolate);
  const faults = faulty.length > 0 ? [(await import('../engine/faults/inject.ts')).injectFaults(repeated)] : [];
  return {
    project,
    spec,
    entries,
    run,
    resume: options.resume,
    system,
    agent: agentCode,
    given: given && { adapter: given, agent: agent ?? given, runAt },
    middleware: [...faults, ...(addMiddleware?.(isolated) ?? isolated)],
    simulator,
    score: scorer.score,
    cassetteStore: cassetteStore ?? fileStore(project.cassetteFolder),
    concurrency,
    onWarning,
  };
}

function modelInfo({ model, family }: Partial<Pick<ModelConfig, 'model' | 'family'>>): ModelInfo {
  return { model, family: modelFamily({ model: model ?? '', family }) };
}

function checkUser(
  user: UserDefinition,
  entries: readonly SuiteEntry[],
  mode: CassetteMode,
  problemList: ProblemList,
): void {
  const { config } = user;
  const path = userPath(user.name);
  const prose = entries.find(({ scenario }) => typeof scenario.goal === 'string');
  if (prose && !goalModelOf(config)) {
    const message = `The goal of ${prose.scenario.id} is prose, which takes a model to decide. Add goal_check: { provider, model } here, or write a structured goal.`;
    problemList.add(path, message);
  }
  if (mode === 'replay') return;
  const models = [
    { at: path, model: config.provider === 'rules' ? undefined : config },
    { at: [...path, 'goal_check'], model: prose && config.goal_check },
  ];
  for (const { at, model } of models) {
    for (const { field = '', message } of model ? modelProblems(model, process.env) : []) {
      problemList.add([...at, field], message);
    }
  }
}
