import type { AgentAdapter } from '../agent/adapter.ts';
import {
  codeTimeoutSeconds,
  describeTools,
  listReadOnlyTools,
  readCapabilities,
  readRemote,
  turnTimeoutSeconds,
} from '../agent/config.ts';
import { warnOfLeftOut } from '../agent/left-out.ts';
import { loadAdapter } from '../agent/load-adapter.ts';
import type { EngineSetup } from '../engine/setup.ts';
import { TurnTimer } from '../engine/turn-timer.ts';
import { systemPath } from '../project/declarations.ts';
import { ProblemList } from '../project/problem-list.ts';
import { choose } from '../project/project.ts';
import { InputError } from '../util/errors.ts';
import type { JsonObject } from '../util/json.ts';
import { inProject } from '../util/project-scope.ts';
import { closeAdapter } from './close-adapter.ts';
import type { ResolvedRun } from './resolve.ts';
import { currentSources } from './sources/sources.ts';
import { identifyToolCode } from './sources/tool-code.ts';

/** Where tool calls are invisible, an agent at work can look as if it had stalled. */
const STALL_AFTER = { seeingTools: 2, blind: 4 };

/** A run whose agent is loaded in this process. */
export interface LoadedRun extends ResolvedRun, Omit<EngineSetup, 'project'> {
  /** How long a hook may take. */
  hookSeconds: number;
}

/** Loads the run's agent for `work`, and closes it afterwards. One that the caller passed is left to `keepAdapterOpen`. */
export function withAgent<T>(resolved: ResolvedRun, work: (loaded: LoadedRun) => Promise<T>): Promise<T> {
  return inProject(resolved.project.root, async () => {
    const loaded = await loadAgent(resolved);
    try {
      return await work(loaded);
    } finally {
      if (!resolved.given) await closeAdapter(loaded.adapter, loaded.onWarning);
    }
  });
}

/** `open` is the adapter of an earlier run of the same system, to be used again. */
export async function loadAgent(resolved: ResolvedRun, open?: AgentAdapter): Promise<LoadedRun> {
  const { project, system, given, spec, onWarning } = resolved;
  // Noise, reruns, forks and audits ask what the agent would do this time.
  const replaysModel = system.replay_model === true && !spec.purpose;
  const { root, tools } = project;
  const problemList = new ProblemList(project.document);
  const adapter = await problemList.attempt(
    systemPath(project.settings, system.name),
    () =>
      given?.adapter ??
      open ??
      loadAdapter(system, { root, tools, replaysModel, isReplayOnly: spec.cassettes === 'replay', onWarning }),
  );
  if (!adapter) throw new InputError(problemList.problems);
  // The agent's modules may have read data files as they were imported.
  const run = { ...resolved.run, sources: currentSources(project, resolved.agent) };
  const { stall_after } = choose(project.users, 'simulated user', resolved.spec.user).config;
  return {
    ...resolved,
    run,
    adapter,
    isRemote: !given && Boolean(readRemote(system)),
    toolOffers: describeTools(tools),
    readOnlyTools: listReadOnlyTools(system, tools),
    onLeftOut: warnOfLeftOut(onWarning),
    replaysModel,
    toolCode: identifyToolCode(project, { ...run, system: { ...run.system, name: system.name } }, onWarning, given),
    options: (system.options ?? {}) as JsonObject,
    timer: new TurnTimer(turnTimeoutSeconds(system, readCapabilities(system, undefined, given?.adapter))),
    hookSeconds: codeTimeoutSeconds(system),
    stallAfter: stall_after ?? (run.system.sees_tools ? STALL_AFTER.seeingTools : STALL_AFTER.blind),
  };
}
