import { asFields } from './fields.ts';
import { ATTACHMENT, call, type PartReader, REASONING, result, said } from './items.ts';

/** Gemini's parts, which Google's Agent Development Kit writes into its spans. They have no `type`. */
export const readGeminiPart: PartReader = (part, speaker) => {
  if (part.type !== undefined) return undefined;
  if (part.thought) return [REASONING];
  if (typeof part.text === 'string') return said(speaker, part.text);
  const made = asFields(part.functionCall ?? part.function_call);
  if (made.name) return [call(made.id, made.name, made.args)];
  const answer = asFields(part.functionResponse ?? part.function_response);
  if (answer.name) return result(answer.id, answer.name, answer.response);
  return (part.inlineData ?? part.inline_data ?? part.fileData ?? part.file_data) ? [ATTACHMENT] : undefined;
};
