import { statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import type { Capabilities } from '../agent/adapter.ts';
import { agentModule, readCapabilities } from '../agent/config.ts';
import { reachProblems } from '../agent/reachability.ts';
import { scenarioProblems } from '../check/problems.ts';
import { type Document, readDocument, valueDocument } from '../config/document.ts';
import { guardImports } from '../config/module.ts';
import { findRoot, PROJECT_FILES, projectFileIn, RELEASE_FILES, STORE_FOLDER } from '../config/project-file.ts';
import { examine } from '../config/validate.ts';
import { findFiles } from '../scenario/files.ts';
import { loadSuite, suiteDigest } from '../scenario/load.ts';
import type { Inspect } from '../scenario/parse.ts';
import { turnsPast } from '../scenario/problems.ts';
import { DEFAULT_MAX_TURNS } from '../user/config.ts';
import { InputError } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { inProject } from '../util/project-scope.ts';
import { readMasks, readSystems, readUsers, systemPath } from './declarations.ts';
import { identifyHooks, readDeclaredHooks, visitHookProblems } from './declared-hooks.ts';
import { loadEnvironment, withVariables } from './environment.ts';
import { logFileAccess } from './file-log.ts';
import {
  checkPlaceholders,
  checkRubricTags,
  checkSharedChecks,
  idClashes,
  judgesDigest,
  readProjectChecks,
} from './judging.ts';
import { knownTools, openModule, readCheckers, readHooks, readTools, readUndoes, type UserModule } from './modules.ts';
import { ProblemList } from './problem-list.ts';
import type { Project } from './project.ts';
import { projectSchema, type Settings } from './schema.ts';
import { guardSharedModules } from './shared-modules.ts';
import { checksIdentity, fixturesIdentity } from './sources.ts';

/** Files and folders of a project that are not scenarios, wherever its `scenarios` point. */
const NOT_SCENARIOS = [...PROJECT_FILES, ...RELEASE_FILES, STORE_FOLDER, 'labels', 'baselines', 'noise', 'drafts'];

export interface LoadProjectOptions {
  /** For what writes a project's first scenarios. */
  mayHaveNoScenarios?: boolean;
}

/** `location` is a project file or its folder. Without it, the nearest one at or above the current folder. */
export async function loadProject(location: string = findRoot(), options?: LoadProjectOptions): Promise<Project> {
  const file = projectFileAt(resolve(location));
  const written = await readDocument(file, relative(process.cwd(), file));
  return { ...(await projectFrom(written, dirname(file), options)), written };
}

/** A project from what its file would hold. Paths are relative to `root`. */
export async function defineProject(settings: unknown, root: string = process.cwd()): Promise<Project> {
  return projectFrom(valueDocument(settings, 'project'), resolve(root));
}

function projectFileAt(location: string): string {
  if (statSync(location, { throwIfNoEntry: false })?.isFile()) return location;
  const file = projectFileIn(location);
  if (file) return file;
  throw new InputError(`There is no ${PROJECT_FILES[0]} in ${location}. Start a project with: sparring init`);
}

function projectFrom(written: Document, root: string, options: LoadProjectOptions = {}): Promise<Project> {
  loadEnvironment(root);
  logFileAccess(root);
  guardImports(guardSharedModules);
  return inProject(root, () => readProject(written, root, options));
}

async function readProject(
  written: Document,
  root: string,
  { mayHaveNoScenarios }: LoadProjectOptions,
): Promise<Project> {
  const problemList = new ProblemList(written);
  const document = withVariables(written, problemList.problems);
  const { output: settings, problems } = examine(projectSchema, document);
  problemList.problems.push(...problems);
  if (!settings) return throwProblems(document, root, problemList);

  const systems = await readSystems(settings, root, problemList);
  const users = await readUsers(settings, root, problemList);
  const masks = readMasks(settings, problemList);
  const { modules, hasAllModules, ...loaded } = await loadModules(settings, root, problemList);
  const { tools, initialState, checkers, hooks } = loaded;
  const cassetteFolder = resolve(root, settings.cassettes?.folder ?? 'cassettes');

  const capabilities: Capabilities[] = [];
  for (const system of systems) {
    await problemList.attempt(systemPath(settings, system.name), () =>
      capabilities.push(readCapabilities(system, root)),
    );
  }
  const features = {
    checkers,
    tools: settings.tools ? Object.keys(tools) : undefined,
    known: knownTools(tools, settings.agent_tools),
    knowsAllTools: settings.agent_tools !== undefined,
    seesTools: capabilities.length === 0 || capabilities.some(({ seesTools }) => seesTools),
    now: settings.now,
    observes: hooks.observe !== undefined,
    setsUp: hooks.setup !== undefined,
  };
  checkSharedChecks(settings, hasAllModules ? features : undefined, problemList);
  const clashes = idClashes(settings);
  const maxTurns = Math.min(...users.map(({ config }) => config.max_turns ?? DEFAULT_MAX_TURNS));
  // What only some versions cannot do is refused when one of those is run.
  const reachProblemsOfAll: Inspect = (scenario) => {
    const each = capabilities.map((one) => reachProblems(scenario, one, features));
    return each.every((found) => found.length > 0) ? (each[0] ?? []) : [];
  };
  const inspect: Inspect = (scenario) => [
    ...(scenario.max_turns === undefined ? turnsPast(scenario, maxTurns) : []),
    ...clashes(scenario),
    ...visitHookProblems(scenario, settings.hooks),
    // A module that did not load would make every checker look unknown.
    ...(hasAllModules ? scenarioProblems(scenario, features) : []),
    ...(hasAllModules ? reachProblemsOfAll(scenario) : []),
  ];
  const others = [
    ...NOT_SCENARIOS,
    cassetteFolder,
    ...users.flatMap(({ config }) => config.prompts ?? []),
    ...Object.values(modules).map(({ file }) => file),
    ...systems.flatMap((system) => agentModule(system) ?? []),
  ];
  const ignore = others.map((path) => resolve(root, path));
  const isEmpty = mayHaveNoScenarios && (await findFiles(settings.scenarios, root, ignore)).files.length === 0;
  const suite = await problemList.attempt(['scenarios'], () =>
    isEmpty ? { entries: [], digest: suiteDigest([]) } : loadSuite(settings.scenarios, root, { inspect, ignore }),
  );
  if (suite && !isEmpty) checkRubricTags(settings, suite, problemList);
  if (suite && !isEmpty && hasAllModules && !hooks.setup) checkPlaceholders(settings, suite, problemList);
  if (!suite || problemList.problems.length > 0) throw new InputError(problemList.problems);

  const filesOf = (...opened: (UserModule | undefined)[]): string[] => opened.flatMap((module) => module?.file ?? []);
  const undoes = Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, readUndoes(tool)]));
  const everyConversation = readProjectChecks(settings);
  const declared = typeof settings.hooks === 'object' ? identifyHooks(settings.hooks, root) : undefined;
  const fixtureFiles = [...filesOf(modules.tools, modules.hooks), ...(declared?.files ?? [])];
  const identities = {
    checks: checksIdentity(root, filesOf(modules.checks), [everyConversation, ...(settings.allow ?? [])]),
    fixtures: fixturesIdentity(root, fixtureFiles, initialState, declared?.settings),
  };
  const instrument = {
    checks: identities.checks.digest,
    judges: judgesDigest(settings, suite),
    fixtures: identities.fixtures.digest,
    clock: settings.now ?? 'real',
  };
  const rules = { checkers, undoes, initialState, everyConversation, tools: features.known, allow: settings.allow };
  return {
    root,
    document,
    settings,
    suite,
    systems,
    users,
    tools,
    hooks,
    rules,
    inspect,
    features,
    cassetteFolder,
    masks,
    instrument,
    identities,
  };
}

/** The project file is unusable, but the scenarios' problems can still be reported with its own. */
async function throwProblems({ value }: Document, root: string, problemList: ProblemList): Promise<never> {
  const patterns = [isObject(value) ? value.scenarios : []].flat().filter((pattern) => typeof pattern === 'string');
  const ignore = NOT_SCENARIOS.map((path) => resolve(root, path));
  if (patterns.length > 0) await problemList.attempt(['scenarios'], () => loadSuite(patterns, root, { ignore }));
  throw new InputError(problemList.problems);
}

async function loadModules(settings: Settings, root: string, problemList: ProblemList) {
  const before = problemList.problems.length;
  const modules: Partial<Record<'tools' | 'checks' | 'hooks', UserModule>> = {};
  async function load<T>(key: keyof typeof modules, read: (module: UserModule) => T | Promise<T>) {
    const reference = settings[key];
    if (typeof reference !== 'string') return undefined;
    return problemList.attempt([key], async () => {
      modules[key] = await openModule(reference, root);
      return read(modules[key]);
    });
  }
  const { tools = {}, initialState = {} } = (await load('tools', readTools)) ?? {};
  const checkers = (await load('checks', readCheckers)) ?? {};
  const declared = settings.hooks;
  const hooks =
    (typeof declared === 'object'
      ? await problemList.attempt(['hooks'], () => readDeclaredHooks(declared, root))
      : await load('hooks', readHooks)) ?? {};
  return { modules, tools, initialState, checkers, hooks, hasAllModules: problemList.problems.length === before };
}
