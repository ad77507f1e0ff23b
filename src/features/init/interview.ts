import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { autocomplete, isCancel, log, type Option, select, text, updateSettings } from '@clack/prompts';
import { type Reading, spellSettings } from '../../agent/http/bad-reply.ts';
import { addressProblem } from '../../agent/http/config.ts';
import { EXIT, exitWith } from '../../command/exit.ts';
import { resolveReference } from '../../config/module.ts';
import { readText } from '../../config/text.ts';
import { printable } from '../../format/terminal.ts';
import type { ServerConfig } from '../../model/config.ts';
import { shorten } from '../../redact/cut.ts';
import { InputError } from '../../util/errors.ts';
import type { AgentChoices } from './choose-agent.ts';
import { findAgents } from './detect.ts';
import { type InitChoices, modelsOnOffer } from './init.ts';

const WAYS = [
  { value: 'sample', label: 'Not yet: show me a sample' },
  { value: 'http', label: 'At a URL' },
  { value: 'command', label: 'A program that reads and writes lines of JSON' },
  { value: 'agent', label: "A JavaScript or TypeScript function that answers one turn, or a framework's agent" },
  { value: 'callable', label: 'A JavaScript or TypeScript function that runs its own loop' },
  { value: 'model', label: 'It is a model with a system prompt' },
] as const;
type Way = (typeof WAYS)[number]['value'];
const HOSTED = ['openai', 'anthropic', 'google'] as const;
const output = process.stderr;

/** Cancelling a question ends the process, so all are asked before anything is written. */
export async function interview(root: string): Promise<InitChoices> {
  // Ctrl-D closes the terminal's input, which would leave the question waiting for ever.
  updateSettings({ aliases: { '\x04': 'cancel' } });
  const found = (existsSync(root) ? findAgents(root) : []).map(({ file, what, choices }) => ({
    value: choices,
    label: printable(`${choices.agent ?? file}, ${what}`),
  }));
  const options = [...found, ...WAYS] as Option<AgentChoices | Way>[];
  const way = await answerTo(select<AgentChoices | Way>({ message: 'How is your agent reached?', options, output }));
  if (way === 'sample') return {};
  const isModel = way === 'model';
  const agent = typeof way === 'object' ? way : await askAgent(way, root);
  const choices = { ...agent, systemPromptFile: await askPromptFile(isModel, root) };
  const offer = await askServer(isModel);
  if (!offer) return choices;
  const { server, names } = offer;
  const agentModel = isModel ? await chooseModel('Which model is the agent?', names) : undefined;
  const model = await chooseModel('Which model plays the users?', names);
  return { ...choices, agentModel, model: { ...server, model } };
}

async function askAgent(way: Exclude<Way, 'sample'>, root: string): Promise<AgentChoices> {
  if (way === 'model') return {};
  if (way === 'command') return { command: await ask('Its command:', (answer) => answer) };
  return { [way]: await (way === 'http' ? askUrl() : askModule(way, root)) };
}

async function answerTo<T>(question: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await question;
  return isCancel(answer) ? exitWith(EXIT.interrupted) : (answer as Exclude<T, symbol>);
}

/** Asks again for as long as `read` throws an `InputError`. */
async function ask<T>(message: string, read: (answer: string) => T | Promise<T>): Promise<T> {
  for (;;) {
    const answer = await answerTo(text({ message, output }));
    try {
      // A file that is dragged into a terminal comes in quotes.
      return await read(answer.trim().replace(/^(['"])(.*)\1$/, '$2'));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      log.error(printable(error.message), { output });
    }
  }
}

async function chooseModel(message: string, names: string[]): Promise<string> {
  const options = names.map((value) => ({ value, label: printable(value) }));
  // Enter gives nothing when the typed text matches no name.
  return (await answerTo(autocomplete({ message, options, output }))) ?? chooseModel(message, names);
}

export function chooseReading(readings: Reading[]): Promise<Reading> {
  const options = readings.map((value) => ({
    value,
    label: printable(JSON.stringify(shorten(value.text, 60))),
    hint: printable(spellSettings(value.settings).join(', ')),
  }));
  return answerTo(select({ message: "Which of these is the agent's answer to a greeting?", options, output }));
}

function withScheme(address: string): string {
  return /^(?:localhost|127\.0\.0\.1)\b/.test(address) ? `http://${address}` : address;
}

function askUrl(): Promise<string> {
  return ask('The URL that takes a message:', (answer) => {
    const problem = addressProblem(withScheme(answer));
    if (problem) throw new InputError(problem);
    return withScheme(answer);
  });
}

function askModule(way: 'agent' | 'callable', root: string): Promise<string> {
  if (way === 'agent')
    log.info('Such a module is: export default async ({ message, messages }) => myAgent(messages);', { output });
  return ask('Its module, as agent.ts or agent.ts:name:', (answer) => {
    resolveReference(answer, root);
    return answer;
  });
}

function askPromptFile(isNeeded: boolean, root: string): Promise<string | undefined> {
  const purpose = isNeeded ? '' : ', to draft scenarios from (Enter for none)';
  return ask(`The file with its system prompt${purpose}:`, (answer) => {
    if (!answer && !isNeeded) return undefined;
    if (!answer) throw new InputError('Name a text file, such as prompt.md.');
    readText(resolve(root, answer), answer);
    return answer;
  });
}

function askServer(isNeeded: boolean): Promise<{ server: ServerConfig; names: string[] } | undefined> {
  log.info(
    `A model plays the users. Give an address such as http://localhost:11434/v1, or one of ${HOSTED.join(', ')}.`,
    { output },
  );
  return ask(`The model's server${isNeeded ? '' : ' (Enter for users that follow rules)'}:`, async (answer) => {
    if (!answer && !isNeeded) return undefined;
    const provider = HOSTED.find((name) => name === answer.toLowerCase());
    const server: ServerConfig = provider
      ? { provider }
      : { provider: 'openai_compatible', base_url: withScheme(answer) };
    if (server.base_url?.startsWith('https:')) {
      server.api_key_env = await ask('The variable that holds its key (Enter for none):', (name) => name || undefined);
    }
    return { server, names: await modelsOnOffer(server) };
  });
}
