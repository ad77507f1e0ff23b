import { resolve } from 'node:path';
import { addressProblem } from '../../agent/http/problems.ts';
import { note } from '../../command/output.ts';
import { resolveReference } from '../../config/reference.ts';
import { readText } from '../../config/text.ts';
import type { ServerConfig } from '../../model/config.ts';
import { InputError } from '../../util/errors.ts';
import type { InitChoices } from './init.ts';
import { modelsOnOffer } from './offer-models.ts';
import { Prompter } from './questions.ts';

const WAYS = {
  sample: 'Not yet: show me a sample',
  http: 'At a URL',
  agent: 'A JavaScript or TypeScript function that answers one turn',
  callable: 'A JavaScript or TypeScript function that runs its own loop',
  model: 'It is a model with a system prompt',
};
const HOSTED = ['openai', 'anthropic', 'google'] as const;

export async function interview(root: string): Promise<InitChoices> {
  const questions = new Prompter();
  try {
    const way = await questions.choose('How is your agent reached?', Object.keys(WAYS) as (keyof typeof WAYS)[], WAYS);
    if (way === 'sample') return {};
    const isModel = way === 'model';
    const agent = isModel
      ? {}
      : { [way]: await (way === 'http' ? askUrl(questions) : askModule(questions, way, root)) };
    const systemPromptFile = await askPromptFile(questions, isModel, root);
    const offer = await askServer(questions, isModel);
    if (!offer) return { ...agent, systemPromptFile };
    const { server, names } = offer;
    const agentModel = isModel ? await questions.choose('Which model is the agent?', names) : undefined;
    const model = { ...server, model: await questions.choose('Which model plays the users?', names) };
    return { ...agent, systemPromptFile, model, agentModel };
  } finally {
    questions.close();
  }
}

function withScheme(address: string): string {
  return /^(?:localhost|127\.0\.0\.1)\b/.test(address) ? `http://${address}` : address;
}

function askUrl(questions: Prompter): Promise<string> {
  return questions.ask('The URL that takes a message:', (answer) => {
    const problem = addressProblem(withScheme(answer));
    if (problem) throw new InputError(problem);
    return withScheme(answer);
  });
}

function askModule(questions: Prompter, way: 'agent' | 'callable', root: string): Promise<string> {
  if (way === 'agent') note('Such a module is: export default async ({ message, messages }) => myAgent(messages);');
  return questions.ask('Its module, as agent.ts or agent.ts:name:', (answer) => {
    resolveReference(answer, root);
    return answer;
  });
}

function askPromptFile(questions: Prompter, isNeeded: boolean, root: string): Promise<string | undefined> {
  const purpose = isNeeded ? '' : ', to draft scenarios from (Enter for none)';
  return questions.ask(`The file with its system prompt${purpose}:`, (answer) => {
    if (!answer && !isNeeded) return undefined;
    if (!answer) throw new InputError('Name a text file, such as prompt.md.');
    readText(resolve(root, answer), answer);
    return answer;
  });
}

function askServer(
  questions: Prompter,
  isNeeded: boolean,
): Promise<{ server: ServerConfig; names: string[] } | undefined> {
  note(`\nA model plays the users. Give an address such as http://localhost:11434/v1, or one of ${HOSTED.join(', ')}.`);
  return questions.ask(
    `The model's server${isNeeded ? '' : ' (Enter for users that follow rules)'}:`,
    async (answer) => {
      if (!answer && !isNeeded) return undefined;
      const provider = HOSTED.find((name) => name === answer.toLowerCase());
      const server: ServerConfig = provider
        ? { provider }
        : { provider: 'openai_compatible', base_url: withScheme(answer) };
      if (server.base_url?.startsWith('https:')) {
        server.api_key_env = await questions.ask(
          'The variable that holds its key (Enter for none):',
          (name) => name || undefined,
        );
      }
      return { server, names: await modelsOnOffer(server) };
    },
  );
}
