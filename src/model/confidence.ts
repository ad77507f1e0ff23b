import type { ModelReply } from './model.ts';

/** The probability that the model gave to the value of a field of its JSON. Undefined where the server did not say. */
export function confidenceIn({ tokens }: ModelReply, field: string): number | undefined {
  if (!tokens) return undefined;
  const text = tokens.map((token) => token.text).join('');
  const [start, end] = new RegExp(`"${field}"\\s*:\\s*"?(\\w+)`, 'd').exec(text)?.indices?.[1] ?? [];
  if (start === undefined || end === undefined) return undefined;
  let [position, logprob] = [0, 0];
  for (const token of tokens) {
    if (position < end && position + token.text.length > start) logprob += token.logprob;
    position += token.text.length;
  }
  return Math.exp(logprob);
}
