import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { yamlLibrary } from '../../config/libraries.ts';
import { PROJECT_FILES, STORE_FOLDER } from '../../config/project-file.ts';
import { readText } from '../../config/text.ts';
import { type ModelConfig, modelProblems, type ServerConfig } from '../../model/config.ts';
import { createModel } from '../../model/create-model.ts';
import { listModels } from '../../model/list-models.ts';
import type { Model } from '../../model/model.ts';
import type { ScenarioInput } from '../../scenario/schema.ts';
import { DEFAULT_PROMPTS } from '../../user/prompts.ts';
import { InputError } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import { type AgentChoices, chooseAgent, namesAgent } from './choose-agent.ts';
import { draftedScenarios, draftsFrom, redraft, SAMPLE_AGENT, SAMPLE_SCENARIO } from './drafts.ts';

const PROMPTS_FILE = 'user-prompts.yaml';
const SAMPLE_FILE = 'sample-agent.mjs';
const SCHEMAS = 'node_modules/sparring/dist/schemas';

/** Paths are relative to the new project. With nothing chosen, it gets a sample agent and the rule-based user. */
export interface InitChoices extends AgentChoices {
  /** Scenarios are drafted from it. With a model and no other agent, the two are the agent. */
  systemPromptFile?: string;
  /** Plays the users, and drafts the scenarios. */
  model?: ModelConfig;
  /** Another model of the same server, for the agent. */
  agentModel?: string;
  /** Wraps the model that drafts the scenarios, as a budget does. */
  wrapModel?(model: Model, name: string): Model;
}

export interface NewProject {
  root: string;
  written: string[];
  /** Files that were there already, and are as they were. */
  kept: string[];
  scenarios: string[];
  /** False when the scenarios are for an agent that has yet to be named. */
  canRun: boolean;
}

export function checkVacant(root: string): void {
  const file = PROJECT_FILES.find((name) => existsSync(join(root, name)));
  if (file) throw new InputError(`There is a ${file} here already. Edit it, or name another folder with --project.`);
}

/** Writes a small project. It checks every choice first, and overwrites nothing. */
export async function initProject(folder: string, choices: InitChoices = {}): Promise<NewProject> {
  const root = resolve(folder);
  checkVacant(root);
  const { systemPromptFile: promptFile, model } = choices;
  const problems = model ? modelProblems(model, process.env) : [];
  if (problems.length > 0) throw new InputError(problems);
  const prompt = promptFile === undefined ? undefined : readText(resolve(root, promptFile), promptFile);
  if (prompt?.trim() === '') throw new InputError({ file: promptFile, message: 'The system prompt is empty.' });
  const adapter = await chooseAdapter(choices, root);
  const isSample = !adapter && prompt === undefined;
  const scenarios = isSample ? [SAMPLE_SCENARIO] : await draftScenarios(prompt ?? '', choices);
  const advice = isSample ? '' : '# A draft. Give it facts, and a goal that says what the agent must do.\n';

  const simulated_user = { ...(model ?? { provider: 'rules' }), prompts: PROMPTS_FILE };
  const settings = { scenarios: 'scenarios/', system: { ...(adapter ?? { agent: SAMPLE_FILE }), simulated_user } };
  const files = new Map([
    ['sparring.yaml', schemaLine('.', 'project') + toYaml(settings)],
    ...scenarios.map(
      (one) => [`scenarios/${one.id}.yaml`, schemaLine('..', 'scenario') + advice + toYaml(one)] as const,
    ),
    [
      PROMPTS_FILE,
      `# What a model is told when it plays a user. An upgrade leaves this copy alone.\n${toYaml(DEFAULT_PROMPTS)}`,
    ],
    ...(adapter ? [] : [[SAMPLE_FILE, SAMPLE_AGENT] as const]),
  ]);
  const written = [...files].filter(([path, text]) => create(join(root, path), text)).map(([path]) => path);
  const kept = [...files.keys()].filter((path) => !written.includes(path));
  if (ignoreRuns(root)) written.push('.gitignore');
  return { root, written, kept, scenarios: scenarios.map(({ id }) => id), canRun: isSample || adapter !== undefined };
}

async function chooseAdapter(choices: InitChoices, root: string): Promise<object | undefined> {
  const { systemPromptFile, model, agentModel } = choices;
  if (agentModel !== undefined && namesAgent(choices)) throw new InputError('Name one way to reach the agent.');
  const named = await chooseAgent(choices, root);
  if (named) return named;
  if (model && systemPromptFile) {
    return { model: { ...model, model: agentModel ?? model.model, system_prompt_file: systemPromptFile } };
  }
  if (agentModel) throw new InputError("An agent that is a model needs a system prompt and the model's server.");
  return undefined;
}

async function draftScenarios(prompt: string, choices: InitChoices): Promise<ScenarioInput[]> {
  const { model, signal, onWarning, wrapModel = (plain) => plain } = choices;
  let drafts = draftsFrom(prompt);
  try {
    if (model && prompt.trim())
      drafts = await redraft(wrapModel(createModel(model, { onWarning }), model.model), prompt, signal);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    if (error.halts === 'bad_input') throw new InputError(error.message);
    onWarning?.(`The scenarios are drafted without the model. ${error.message}`);
  }
  return draftedScenarios(drafts, model !== undefined);
}

/** Editors read the path from the file's own folder. */
function schemaLine(toRoot: string, schema: string): string {
  return `# yaml-language-server: $schema=${toRoot}/${SCHEMAS}/${schema}.json\n`;
}

function toYaml(value: unknown): string {
  return yamlLibrary().stringify(value, { aliasDuplicateObjects: false, lineWidth: 0, blockQuote: 'literal' });
}

/** False when the file is there already. */
function create(path: string, text: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function ignoreRuns(root: string): boolean {
  const path = join(root, '.gitignore');
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  if (text.split('\n').some((line) => line.trim().replace(/^\/|\/$/g, '') === STORE_FOLDER)) return false;
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  appendFileSync(path, `${text === '' || text.endsWith('\n') ? '' : lineEnd}${STORE_FOLDER}/${lineEnd}`);
  return true;
}

/** At least one model. A server that cannot list any is bad input here, as the user has just named it. */
export async function modelsOnOffer(server: ServerConfig): Promise<[string, ...string[]]> {
  const [first, ...rest] = await listModels(server).catch((error: unknown) => {
    throw error instanceof Fault ? new InputError(error.message) : error;
  });
  if (first === undefined) throw new InputError('The server has no chat model. Load one, then try again.');
  return [first, ...rest];
}
