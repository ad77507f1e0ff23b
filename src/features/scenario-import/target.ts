import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { listReadOnlyTools, readCapabilities } from '../../agent/config.ts';
import { reachProblems } from '../../agent/reachability.ts';
import type { CheckConfig } from '../../check/input.ts';
import { allowProblems, scenarioProblems } from '../../check/problems.ts';
import { projectFileIn } from '../../config/project-file.ts';
import { loadEnvironment } from '../../project/environment.ts';
import { knownTools, openModule, readTools } from '../../project/modules.ts';
import type { Settings } from '../../project/schema.ts';
import { readSettings } from '../../project/settings.ts';
import type { Inspect } from '../../scenario/parse.ts';
import type { Tools } from '../../tools/tool.ts';
import { inProject } from '../../util/project-scope.ts';
import { loadPartially } from '../lint/index.ts';

/** The project that scenarios are imported into. Its suite need not load, as it may be empty or name the source. */
export interface ImportTarget {
  root: string;
  /** Absent in a folder with no project file. */
  settings?: Settings;
  tools: Tools;
  readOnly: string[];
  rules: CheckConfig;
  now: Date;
  /** What would keep the project from loading a scenario. */
  inspect?: Inspect;
  /** Whether the project would take this name under `allow`. */
  mayAllow(name: string): boolean;
  /** The suite's files, by scenario id. */
  inSuite: ReadonlyMap<string, string>;
}

/** `location` is a project file or a folder. */
export async function loadTarget(location: string): Promise<ImportTarget> {
  const file = statSync(location, { throwIfNoEntry: false })?.isFile() ? resolve(location) : projectFileIn(location);
  const root = resolve(file ? dirname(file) : location);
  const rules = { checkers: {}, undoes: {}, initialState: {} };
  const bare = { root, tools: {}, readOnly: [], rules, now: new Date(), mayAllow: () => true, inSuite: new Map() };
  if (!file) return bare;
  loadEnvironment(root);
  return inProject(root, () => withProject(bare, file));
}

async function withProject({ root, rules, now }: ImportTarget, file: string): Promise<ImportTarget> {
  const settings = await readSettings(file);
  const module = settings.tools ? await readTools(await openModule(settings.tools, root)) : undefined;
  const { tools = {}, initialState = {} } = module ?? {};
  const { entries = [], checkers = {} } = (await loadPartially(file)) ?? {};
  const system = { ...settings.system, name: '' };
  const capabilities = readCapabilities(system, root);
  const features = {
    checkers,
    tools: module && Object.keys(tools),
    known: knownTools(tools, settings.agent_tools),
    knowsAllTools: settings.agent_tools !== undefined,
    seesTools: capabilities.seesTools,
    now: settings.now,
    // No imported goal reads the state.
    observes: false,
  };
  return {
    root,
    settings,
    tools,
    readOnly: listReadOnlyTools(system, tools),
    rules: { ...rules, initialState },
    now: settings.now ? new Date(settings.now) : now,
    inspect: (scenario) => [
      ...scenarioProblems(scenario, features),
      ...reachProblems(scenario, capabilities, features),
    ],
    mayAllow: (name) => allowProblems([name], features).length === 0,
    inSuite: new Map(entries.map(({ scenario, file }) => [scenario.id, resolve(root, file)])),
  };
}
