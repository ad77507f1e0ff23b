import type { AgentAdapter } from '../agent/adapter.ts';
import { functionAdapter } from '../agent/adapters/function.ts';
import {
  adaptersOf,
  agentModelOf,
  codeTimeoutSeconds,
  describeTools,
  loadAdapter,
  readCapabilities,
  turnTimeoutSeconds,
} from '../agent/config.ts';
import { CASSETTE_MODES, type CassetteMode } from '../cassette/recording.ts';
import type { EngineSetup } from '../engine/setup.ts';
import { TurnTimer } from '../engine/turn-timer.ts';
import { type ModelConfig, modelProblems } from '../model/config.ts';
import { modelFamily } from '../model/family.ts';
import { systemPath, userPath } from '../project/declarations.ts';
import { ProblemList } from '../project/problem-list.ts';
import { choose, type Project } from '../project/project.ts';
import { DEFAULT_CONCURRENCY } from '../project/schema.ts';
import { agentIdentity, type Identity, withAgentVariables, withWrittenSettings } from '../project/sources.ts';
import type { SuiteEntry } from '../scenario/scenario.ts';
import type { ModelInfo } from '../store/manifest.ts';
import type { NewRun } from '../store/run-writer.ts';
import type { StoredRun } from '../store/stored-run.ts';
import { createSimulator, goalModelOf, type UserDefinition } from '../user/simulator.ts';
import { digest } from '../util/digest.ts';
import { InputError } from '../util/errors.ts';
import type { JsonObject } from '../util/json.ts';
import { inProject } from '../util/project-scope.ts';
import { suggest } from '../util/suggest.ts';
import type { Executor } from './executor.ts';
import type { PlanOptions } from './options.ts';
import { createScorer } from './scoring/scorer.ts';
import { select, shardOf } from './select.ts';
import { currentSources } from './sources/sources.ts';
import { identifyToolCode } from './sources/tool-code.ts';

/** Where tool calls are invisible, an agent at work can look as if it had stalled. */
const STALL_AFTER = { seeingTools: 2, blind: 4 };

const ELSEWHERE: AgentAdapter = { open: () => Promise.reject(new Error('The agent runs on other machines.')) };

/** A run that is ready to start. A workflow may change any part of it first. */
export interface RunPlan extends EngineSetup {
  project: Project;
  /** In the order in which they start. */
  entries: readonly SuiteEntry[];
  /** What the manifest will say, less the count of planned conversations. */
  run: Omit<NewRun, 'planned'> & { cassette_mode: CassetteMode };
  resume?: StoredRun;
  /** The agent's code. Absent for one that was given in code. */
  agent?: Identity;
  /** How long a hook may take. */
  hookSeconds: number;
  concurrency: number;
  /** Where the conversations run, if not in this process. */
  executor?: Executor;
}

/** Checks all that can be checked before a model is called, and loads the agent. */
export function planRun(project: Project, options: PlanOptions = {}): Promise<RunPlan> {
  const runAt = new Error();
  return inProject(project.root, () => planInProject(project, options, runAt));
}

async function planInProject(project: Project, options: PlanOptions, runAt: Error): Promise<RunPlan> {
  const { root, settings, suite, tools } = project;
  const { agent, middleware = [], resume, shard, executor, onWarning = () => {} } = options;
  const earlier = resume?.manifest;
  const config = choose(project.systems, 'system', options.system ?? earlier?.system.name);
  const user = choose(project.users, 'simulated user', options.user ?? earlier?.simulated_user?.name);
  const selection = earlier ? earlier.selection : shard ? { ...options.selection, shard } : options.selection;
  const entries = shardOf(select(suite.entries, selection), selection?.shard);
  const mode = options.cassettes ?? earlier?.cassette_mode ?? 'auto';
  const modeHere = executor ? 'replay' : mode;

  checkOptions(options);
  const problemList = new ProblemList(project.document);
  checkUser(user, entries, modeHere, problemList);
  const given = agent ? functionAdapter(agent, config.speaks_first) : options.adapter;
  const adapter = await problemList.attempt(systemPath(settings, config.name), () =>
    executor ? ELSEWHERE : (given ?? loadAdapter(config, { root, tools, onWarning })),
  );
  if (!adapter || problemList.problems.length > 0) throw new InputError(problemList.problems);

  const simulator = createSimulator(user, { onWarning });
  const capabilities = readCapabilities(config, root, given);
  const { seesTools, setsClock } = capabilities;
  const goalModel = goalModelOf(user.config);
  const scorer = createScorer(project, simulator, { mode: modeHere, entries, onWarning });
  const identity = given ? undefined : withWrittenSettings(agentIdentity(config, root), project.written, config.name);
  const run: RunPlan['run'] = {
    suite_digest: suite.digest,
    suite_size: suite.entries.length,
    replicates: earlier?.replicates ?? options.replicates ?? settings.replicates ?? 1,
    system: {
      name: config.name,
      adapter: agent ? 'agent' : given ? 'custom' : adaptersOf(config).join(),
      digest: identity?.digest ?? digest(given?.digest ?? String(agent ?? given?.open)),
      ...modelInfo(agentModelOf(config)),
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
    instrument: { simulated_user: simulator.version, ...project.instrument },
    sources: currentSources(project, identity && withAgentVariables(identity, project.written, config.name)),
    selection:
      entries.length < suite.entries.length || selection?.by_outcome || selection?.shard ? selection : undefined,
    cassette_mode: mode,
    personal_fields: project.masks.personalFields.size > 0 ? [...project.masks.personalFields] : undefined,
    prices: settings.prices,
  };
  return {
    project,
    entries,
    run,
    resume,
    adapter,
    middleware,
    toolOffers: describeTools(tools),
    agent: identity,
    toolCode: identifyToolCode(project, run, onWarning, given && { agent: agent ?? given, runAt }),
    options: (config.options ?? {}) as JsonObject,
    timer: new TurnTimer(turnTimeoutSeconds(config, capabilities)),
    hookSeconds: codeTimeoutSeconds(config),
    simulator,
    score: scorer.score,
    stallAfter: user.config.stall_after ?? (seesTools ? STALL_AFTER.seeingTools : STALL_AFTER.blind),
    concurrency: options.concurrency ?? settings.concurrency ?? DEFAULT_CONCURRENCY,
    executor,
    onWarning,
  };
}

/** For callers in JavaScript, whom no compiler has checked. */
function checkOptions({ cassettes = 'auto', replicates = 1, concurrency = 1, ...others }: PlanOptions): void {
  for (const [name, value] of Object.entries(others)) {
    if (value === undefined || (name !== 'maxCalls' && name !== 'maxCost')) continue;
    throw new InputError(`${name} is not an option here. Pass: new Budget({ ${name} }).keep(options)`);
  }
  const { agent, adapter, middleware = [] } = others;
  if (agent && adapter) throw new InputError('Pass either agent or adapter, not both.');
  if (adapter && typeof adapter.open !== 'function') throw new InputError('An adapter needs an open() method.');
  if (!Array.isArray(middleware) || middleware.some((create) => typeof create !== 'function')) {
    throw new InputError(
      'middleware must be a list of functions, such as [() => ({ tool: (call, next) => next(call) })].',
    );
  }
  if (!CASSETTE_MODES.includes(cassettes)) {
    throw new InputError(`There is no cassette mode "${cassettes}". ${suggest(cassettes, CASSETTE_MODES)}`);
  }
  for (const [name, value] of Object.entries({ replicates, concurrency })) {
    if (!Number.isInteger(value) || value < 1) throw new InputError(`${name} must be a whole number, 1 or more.`);
  }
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
