import type { System } from '../agent/agent.ts';
import { adaptersOf, agentModelOf, codeTimeoutSeconds, readCapabilities, turnTimeoutSeconds } from '../agent/config.ts';
import { agentSystem, loadSystem } from '../agent/load.ts';
import { CASSETTE_MODES, type CassetteMode } from '../cassette/recording.ts';
import { TurnTimer } from '../engine/turn-timer.ts';
import { type ModelConfig, modelProblems } from '../model/config.ts';
import { modelFamily } from '../model/family.ts';
import { systemPath, userPath } from '../project/declarations.ts';
import { ProblemList } from '../project/problem-list.ts';
import { inEnvironment } from '../project/process-env.ts';
import { choose, type Project } from '../project/project.ts';
import { DEFAULT_CONCURRENCY } from '../project/schema.ts';
import { agentIdentity, type Identity, withAgentVariables, withWrittenSettings } from '../project/sources.ts';
import type { SuiteEntry } from '../scenario/scenario.ts';
import type { ModelInfo } from '../store/manifest.ts';
import type { NewRun } from '../store/run-writer.ts';
import type { StoredRun } from '../store/stored-run.ts';
import type { ToolRunnerOptions } from '../tools/world.ts';
import { createSimulator, goalModelOf, type Simulator, type UserDefinition } from '../user/simulator.ts';
import { digest } from '../util/digest.ts';
import { InputError } from '../util/errors.ts';
import type { JsonObject } from '../util/json.ts';
import { suggest } from '../util/suggest.ts';
import type { Executor } from './executor.ts';
import type { PlanOptions } from './options.ts';
import type { Slot } from './scheduler/slot.ts';
import type { OnLateActs } from './scoring/late-acts.ts';
import { createScorer, type Scorer } from './scoring/scorer.ts';
import { select, shardOf } from './select.ts';
import { currentSources } from './sources/sources.ts';
import { identifyToolCode } from './sources/tool-code.ts';

/** Where tool calls are invisible, an agent at work can look as if it had stalled. */
const STALL_AFTER = { seeingTools: 2, blind: 4 };

const ELSEWHERE: System = { talk: () => Promise.reject(new Error('The agent runs on other machines.')) };

/** A run that is ready to start. A workflow may change any part of it first. */
export interface RunPlan {
  project: Project;
  /** In the order in which they start. */
  entries: readonly SuiteEntry[];
  /** What the manifest will say, less the count of planned conversations. */
  run: Omit<NewRun, 'planned'> & { cassette_mode: CassetteMode };
  resume?: StoredRun;
  system: System;
  /** The agent's code. Absent for one that was given as a function. */
  agent?: Identity;
  toolCode: ToolRunnerOptions['codeOf'];
  options: JsonObject;
  timer: TurnTimer;
  /** How long a hook may take. */
  hookSeconds: number;
  simulator: Simulator;
  scorer: Scorer;
  stallAfter: number;
  concurrency: number;
  /** Where the conversations are held, if not in this process. */
  executor?: Executor;
  /** Set by the scheduler, for one try at one conversation. */
  slot?: Slot;
  /** Set while the run is being stored in this process. */
  onLateActs?: OnLateActs;
  onWarning(message: string): void;
}

/** Checks all that can be checked before a model is called, and loads the agent. */
export function planRun(project: Project, options: PlanOptions = {}): Promise<RunPlan> {
  const runAt = new Error();
  return inEnvironment(project.root, () => planInEnvironment(project, options, runAt));
}

async function planInEnvironment(project: Project, options: PlanOptions, runAt: Error): Promise<RunPlan> {
  const { root, settings, suite, tools } = project;
  const { agent, resume, shard, executor, onWarning = () => {} } = options;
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
  const system = await problemList.attempt(systemPath(settings, config.name), () =>
    executor ? ELSEWHERE : agent ? agentSystem(agent, config, tools) : loadSystem(config, { root, tools, onWarning }),
  );
  if (!system || problemList.problems.length > 0) throw new InputError(problemList.problems);

  const simulator = createSimulator(user, { onWarning });
  const { seesTools, setsClock } = readCapabilities(agent ? { name: config.name } : config, root);
  const goalModel = goalModelOf(user.config);
  const scorer = createScorer(project, simulator, { mode: modeHere, entries, onWarning });
  const identity = agent ? undefined : withWrittenSettings(agentIdentity(config, root), project.written, config.name);
  const run: RunPlan['run'] = {
    suite_digest: suite.digest,
    suite_size: suite.entries.length,
    replicates: earlier?.replicates ?? options.replicates ?? settings.replicates ?? 1,
    system: {
      name: config.name,
      adapter: agent ? 'agent' : adaptersOf(config).join(),
      digest: identity?.digest ?? digest(String(agent)),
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
    system,
    agent: identity,
    toolCode: identifyToolCode(project, run, onWarning, agent && { agent, runAt }),
    options: (config.options ?? {}) as JsonObject,
    timer: new TurnTimer(agent ? codeTimeoutSeconds(config) : turnTimeoutSeconds(config)),
    hookSeconds: codeTimeoutSeconds(config),
    simulator,
    scorer,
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
