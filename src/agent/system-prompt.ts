import { resolve } from 'node:path';
import { readText } from '../config/text.ts';
import { InputError } from '../util/errors.ts';
import type { Case } from './case.ts';
import type { ModelAgentConfig } from './config.ts';
import { asText, caseValue } from './values.ts';

/** Only these, because prompts are full of other braces. */
const PLACEHOLDER = /\{(now|(?:context|options)(?:\.[\p{L}\p{N}_-]+)*)\}/gu;

export function readSystemPrompt({ system_prompt, system_prompt_file: file }: ModelAgentConfig, root: string): string {
  if ((system_prompt === undefined) === (file === undefined)) {
    throw new InputError({ field: 'model', message: 'Give one of system_prompt and system_prompt_file.' });
  }
  const prompt = file === undefined ? system_prompt : readText(resolve(root, file), file).trim();
  if (!prompt) throw new InputError({ file, message: 'The system prompt is empty.' });
  return prompt;
}

export function fillPrompt(prompt: string, current: Case): string {
  return prompt.replace(PLACEHOLDER, (_, name: string) => asText(caseValue(current, name)));
}
