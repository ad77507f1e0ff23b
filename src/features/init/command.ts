import { existsSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { Option } from 'commander';
import { answering, type CommandReply, type CommonFlags, command } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { interruption } from '../../command/interrupt.ts';
import { note, warn } from '../../command/output.ts';
import { addLimitOptions, toRunOptions } from '../../command/run-options.ts';
import { findRoot, projectFileIn } from '../../config/project-file.ts';
import { lines, paint, paragraphs, table } from '../../format/terminal.ts';
import type { ModelConfig } from '../../model/config.ts';
import { loadEnvironment } from '../../project/environment.ts';
import { loadProject } from '../../project/load.ts';
import { Budget } from '../../run/budget/budget.ts';
import type { BudgetLimits } from '../../run/budget/guard.ts';
import { runSuite } from '../../run/execute.ts';
import { passedOf } from '../../store/result.ts';
import { InputError } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import { PROTOCOL_NAMES } from '../../wire/formats.ts';
import { renderEvent, reportOnConversation } from '../runs/index.ts';
import { type ModelProbe, probeModels, renderProbes } from '../simulated-users/index.ts';
import { type AgentChoices, namesAgent } from './choose-agent.ts';
import { writeGithubWorkflow } from './ci/github.ts';
import { renderWorkflowOutcome } from './ci/render.ts';
import { findAgents, onlyAgent } from './detect.ts';
import { checkVacant, type InitChoices, initProject, modelsOnOffer, type NewProject } from './init.ts';
import type { ProbeOptions } from './probe.ts';

interface Flags extends CommonFlags, BudgetLimits, Omit<AgentChoices, keyof ProbeOptions> {
  agentModel?: string;
  sample?: boolean;
  reply?: string;
  replyEvent?: string;
  replyPieces?: 'join' | 'last';
  systemPrompt?: string;
  provider?: ModelConfig['provider'];
  baseUrl?: string;
  model?: string;
  apiKeyEnv?: string;
  ci?: 'github';
  yes?: boolean;
  run: boolean;
}

const NEXT = table(
  [
    ['sparring run', 'run every scenario'],
    ['sparring view', 'read the conversations'],
    ['sparring scenarios generate --from FILES', 'write scenarios from a prompt, a policy and tools'],
    ['scenarios/', 'say who your users are and what they want'],
    ['sparring.yaml', 'say how the agent is reached, and who plays the users'],
  ],
  '  ',
);

const init = command(
  'init',
  'Start a project here, and run its first conversation',
  'init',
  'init --http http://localhost:8000/chat --base-url http://localhost:11434/v1 --model qwen2.5',
  'init --agent src/agent.ts --system-prompt prompt.md --provider openai --model gpt-4.1-mini',
  'init --ci github',
)
  .option('--agent <module>', "the agent is a function that answers one turn, or a framework's agent")
  .option('--callable <module:name>', 'the agent is a function that runs its own loop')
  .option('--http <url>', 'the agent is at this URL')
  .addOption(
    new Option('--format <name>', 'its protocol (default: found by sending it one message)').choices(PROTOCOL_NAMES),
  )
  .option('--a2a <url>', 'the agent speaks A2A there')
  .option('--ag-ui <url>', 'the agent speaks AG-UI there')
  .option('--websocket <url>', 'the agent takes a WebSocket there')
  .option('--command <command>', 'the agent is a program that reads and writes lines of JSON')
  .option('--start <command>', "starts the agent's server")
  .option('--model-proxy <url...>', "see a started agent's tool calls on their way to this API")
  .option('--sample', 'write a sample agent, and look for none in the folder')
  .option('--reply <path>', 'where its answer is, if the response has several texts')
  .option('--reply-event <name>', 'the streamed events that hold its answer')
  .addOption(new Option('--reply-pieces <how>', 'whether those events add up').choices(['join', 'last']))
  .option('--system-prompt <file>', 'draft scenarios from this; with a model and no other agent, the two are the agent')
  .addOption(
    new Option('--provider <name>', "the API of the users' model").choices([
      'openai_compatible',
      'openai',
      'anthropic',
      'google',
    ]),
  )
  .option('--base-url <url>', "the server of the users' model")
  .option('--model <name>', "the model that plays the users (default: the server's only one)")
  .option('--agent-model <name>', 'another model of that server, as the agent')
  .option('--api-key-env <name>', "the environment variable with the server's key")
  .addOption(
    new Option('--ci <service>', 'write the pull-request check, also in an existing project').choices(['github']),
  )
  .option('--yes', 'ask nothing')
  .option('--no-run', 'only write the files');

export default addLimitOptions(init).action(
  answering(async (flags: Flags) => {
    const { project = '.', run, maxCalls, maxCost, ci, ...answers } = flags;
    const describesProject = Object.keys(answers).some((key) => key !== 'yes' && key !== 'json');
    const existing = ci && !describesProject ? findProjectFile(flags) : undefined;
    if (existing) {
      const workflow = await writeGithubWorkflow(existing);
      return { json: { workflow }, text: renderWorkflowOutcome(workflow) };
    }
    const root = resolve(project);
    checkVacant(root);
    loadEnvironment(root);
    const mayAsk = process.stdin.isTTY && process.stderr.isTTY && !flags.yes && !flags.json;
    const asks = mayAsk && Object.keys(answers).length === 0;
    const choices = asks ? await (await import('./interview.ts')).interview(root) : await readChoices(flags, root);
    if (choices.model && maxCost !== undefined) {
      throw new InputError('A new project has no prices yet, so --max-cost cannot be kept. Use --max-calls.');
    }
    const budget = new Budget({ maxCalls, maxCost });
    // The agent gets one message, to learn its format.
    if (choices.http && !choices.format) await budget.guard.charge();
    if (choices.model && choices.systemPromptFile)
      note(paint('dim', `Drafting scenarios with ${choices.model.model}…`));
    const made = await initProject(root, {
      ...choices,
      chooseReading: mayAsk ? async (readings) => (await import('./interview.ts')).chooseReading(readings) : undefined,
      signal: interruption(),
      onWarning: warn,
      wrapModel: (...model) => budget.wrapModel(...model),
    });
    note(lines(...made.written.map((path) => `Wrote ${path}`), ...made.kept.map((path) => `Kept your ${path}`)));
    const workflow = ci && (await writeGithubWorkflow(join(root, 'sparring.yaml')));
    const probes = run && choices.model ? await probeNewProject(made, budget) : undefined;
    const first = run && made.canRun ? await runFirstConversation(made, budget) : undefined;
    const unconnected = !made.canRun && 'Put your agent in place of the sample in sparring.yaml.';
    return {
      json: { ...made, ...first?.json, probes, workflow },
      text: paragraphs(
        first?.text,
        probes && renderProbes(probes),
        unconnected,
        workflow && renderWorkflowOutcome(workflow),
        `${paint('bold', 'Next')}\n${NEXT}`,
      ),
      exitCode: budget.guard.refusal ? EXIT.insufficient : first?.exitCode,
    };
  }),
);

function findProjectFile({ project = findRoot() }: Flags): string | undefined {
  return statSync(project, { throwIfNoEntry: false })?.isFile() ? project : projectFileIn(project);
}

async function readChoices(flags: Flags, root: string): Promise<InitChoices> {
  // A path is typed from the current folder, and stored from the project's.
  const [agent, callable, systemPromptFile] = [flags.agent, flags.callable, flags.systemPrompt].map((path) =>
    path && (isAbsolute(path) || root !== process.cwd()) ? relative(root, path).replaceAll('\\', '/') : path,
  );
  const { command, http, format, a2a, agUi, websocket, start, modelProxy, agentModel } = flags;
  const reading = { reply: flags.reply, reply_event: flags.replyEvent, reply_pieces: flags.replyPieces };
  const named = { agent, callable, command, http, format, reading, a2a, agUi, websocket, start, modelProxy };
  const model = await chooseModel(flags);
  const isNamed = namesAgent(named) || flags.sample || agentModel || (model && systemPromptFile);
  const found = isNamed || !existsSync(root) ? undefined : onlyAgent(findAgents(root));
  if (found) note(`${found.file} looks like ${found.what}.`);
  return { ...named, ...found?.choices, systemPromptFile, agentModel, model };
}

async function chooseModel({ provider, baseUrl, model, apiKeyEnv }: Flags): Promise<ModelConfig | undefined> {
  if (!provider && !baseUrl) {
    if (model || apiKeyEnv) throw new InputError('Say where the model is, with --base-url or --provider.');
    return undefined;
  }
  const server = { provider: provider ?? 'openai_compatible', base_url: baseUrl, api_key_env: apiKeyEnv };
  const names = model ? ([model] as const) : await modelsOnOffer(server);
  if (names.length > 1) throw new InputError(`Choose a model with --model. The server has: ${names.join(', ')}.`);
  return { ...server, model: names[0] };
}

/** The project stands without a probe, so a model that cannot be reached, or a spent budget, is only reported. */
async function probeNewProject({ root }: NewProject, budget: Budget): Promise<ModelProbe[] | undefined> {
  if (budget.guard.refusal) return undefined;
  note(paint('dim', 'Putting questions with known answers to the model…'));
  try {
    return await probeModels(await loadProject(root), { budget, signal: interruption() });
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    warn(`The model was not probed. ${error.message}`);
    return undefined;
  }
}

async function runFirstConversation({ root, scenarios }: NewProject, budget: Budget): Promise<CommandReply> {
  const project = await loadProject(root);
  const ids = project.suite.entries.map(({ scenario }) => scenario.id);
  const id = scenarios.find((drafted) => ids.includes(drafted)) ?? ids[0] ?? '';
  const run = await runSuite(project, {
    ...toRunOptions({ scenario: [id] }),
    budget,
    onStart: () => note(`\n${paint('bold', id)}`),
    onEvent: (event) => note(renderEvent(event)),
    onResult: () => note(''),
  });
  if (run.results().length === 0) {
    return { json: { runId: run.id, passed: null }, text: `Not run. ${run.manifest.stopped_because}` };
  }
  const { result, reasons } = reportOnConversation(run, id);
  const passed = passedOf(result);
  const json = { runId: run.id, passed, ending: result.ending };
  if (passed) return { json, text: paint('green', 'Passed.') };
  if (passed === null)
    return { json, text: lines(paint('yellow', 'Unscored.'), ...reasons), exitCode: EXIT.insufficient };
  // A draft's goal may well be missed, but an agent that gives no answer is not connected yet.
  const isBroken = result.ending === 'agent_error';
  const advice = isBroken ? ['Mend the agent, or how sparring.yaml reaches it.'] : [];
  return {
    json,
    text: lines(paint('red', 'Failed.'), ...reasons, ...advice),
    exitCode: isBroken ? EXIT.failed : EXIT.done,
  };
}
