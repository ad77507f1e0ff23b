import * as v from 'valibot';
import { optional, text } from '../../config/fields.ts';
import { withoutKeys } from '../../redact/secrets.ts';
import { defineAdapter } from '../adapter.ts';
import { httpSettingsSchema, urlOr } from '../http/config.ts';
import { namesIn } from '../placeholders.ts';

const AS_FOR_HTTP = [
  'url',
  'headers',
  'body',
  'reply',
  'reply_event',
  'reply_pieces',
  'separator',
  'text_only',
  'tool_calls',
  'end',
  'mcp',
] as const;

const schema = urlOr(
  v.strictObject({
    ...v.pick(httpSettingsSchema, [...AS_FOR_HTTP]).entries,
    done: optional(
      text,
      'The type or the whole text of the frame that ends an answer. Without it, an answer is one frame.',
    ),
  }),
);

export type WebSocketConfig = v.InferOutput<typeof schema>;

function offersMcp(settings: WebSocketConfig): boolean {
  return settings.mcp === true || namesIn(settings).includes('mcp_url');
}

export const webSocketDefinition = defineAdapter({
  description: 'The URL of an agent that holds each conversation on a WebSocket.',
  schema,
  capabilities(settings) {
    const [getsTools, hasOwnTools] = [offersMcp(settings), Boolean(settings.tool_calls)];
    const setsClock = getsTools || settings.body === undefined || namesIn(settings).includes('now');
    return { seesTools: getsTools || hasOwnTools, setsClock, getsTools, hasOwnTools };
  },
  digest: (settings) => ({ parts: [withoutKeys(settings)] }),
  remote: (settings) => ({ url: settings.url, mcp: offersMcp(settings) }),
  load: async (settings, context) =>
    (await import('../websocket/websocket-agent.ts')).webSocketAdapter(settings, context),
});
