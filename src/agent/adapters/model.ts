import { resolve } from 'node:path';
import * as v from 'valibot';
import { count, optional, text } from '../../config/fields.ts';
import { readText } from '../../config/text.ts';
import { modelEntries, modelIdentity, modelProblems } from '../../model/config.ts';
import { InputError } from '../../util/errors.ts';
import { defineAdapter } from '../adapter.ts';

const DEFAULT_MAX_STEPS = 30;

const schema = v.strictObject({
  ...modelEntries,
  thinking: optional(
    v.boolean(),
    "false turns thinking off where the model allows it. The default is the model's own.",
  ),
  system_prompt: optional(text, 'The system prompt. It may use {now}, {context.NAME} and {options.NAME}.'),
  system_prompt_file: optional(text, 'A file that holds the system prompt.'),
  max_steps: optional(count, `The most model calls in one turn. The default is ${DEFAULT_MAX_STEPS}.`),
});

export const modelDefinition = defineAdapter({
  description: "A model and a system prompt. Sparring runs the loop with the project's tools.",
  schema,
  capabilities(settings, root) {
    const prompt = root === undefined ? settings.system_prompt : readSystemPrompt(settings, root);
    return { setsClock: prompt?.includes('{now}') ?? false, hasOwnTools: false, keepsState: false, timesSteps: true };
  },
  digest: (settings, root) => ({
    parts: [modelIdentity(settings), settings.max_steps, readSystemPrompt(settings, root)],
    files: settings.system_prompt_file ? [resolve(root, settings.system_prompt_file)] : [],
  }),
  async load(settings, context) {
    const problems = modelProblems(settings, process.env).map((found) => ({ ...found, field: `model.${found.field}` }));
    // A replay needs no key. A call that goes live reports the same problems.
    if (problems.length > 0 && !context.replaysModel) throw new InputError(problems);
    const prompt = readSystemPrompt(settings, context.root);
    const { modelAdapter } = await import('../model-agent.ts');
    return modelAdapter(settings, { ...context, prompt, maxSteps: settings.max_steps ?? DEFAULT_MAX_STEPS });
  },
});

function readSystemPrompt(
  { system_prompt, system_prompt_file: file }: v.InferOutput<typeof schema>,
  root: string,
): string {
  if ((system_prompt === undefined) === (file === undefined)) {
    throw new InputError({ field: 'model', message: 'Give one of system_prompt and system_prompt_file.' });
  }
  const prompt = file === undefined ? system_prompt : readText(resolve(root, file), file).trim();
  if (!prompt) throw new InputError({ file, message: 'The system prompt is empty.' });
  return prompt;
}
