import * as v from 'valibot';
import { described, optional, text, textList } from '../../config/fields.ts';

const isAddress = (url: string): boolean => /^https?:\/\/[^@/]+(?:\/|$)/i.test(url) && URL.canParse(url);

const upstreamSchema = v.strictObject({
  base_url: described(
    v.pipe(text, v.check(isAddress, 'Must be an address such as https://api.openai.com/v1, with no name or password.')),
    "The API that the agent's model calls are passed on to.",
  ),
  env: optional(textList, 'The variables from which the agent takes that address. The default goes by the provider.'),
  tool_calls: optional(v.boolean(), 'false reads only tokens from this traffic, and no tool calls.'),
  canned_answers: optional(
    v.boolean(),
    'true scores a conversation with a turn in which the agent did not call its model.',
  ),
  sees_all: optional(
    v.boolean(),
    'true says that no model client goes round the proxy, so a tool that is never offered never runs.',
  ),
});

export type Upstream = v.InferOutput<typeof upstreamSchema>;

export const modelProxySchema = v.pipe(
  v.union([upstreamSchema, v.pipe(v.array(upstreamSchema), v.minLength(1))]),
  v.transform((given): Upstream[] => [given].flat()),
);
