import * as v from 'valibot';
import { withoutKeys } from '../../redact/secrets.ts';
import { defineAdapter } from '../adapter.ts';
import { httpSettingsSchema, urlOr } from '../http/config.ts';

const schema = urlOr(v.pick(httpSettingsSchema, ['url', 'headers', 'mcp', 'text_only']));

export type A2aConfig = v.InferOutput<typeof schema>;

export const a2aDefinition = defineAdapter({
  description: 'The URL of an A2A agent, or of its card.',
  schema,
  capabilities: ({ mcp = false }) => ({ seesTools: mcp, getsTools: mcp, hasOwnTools: false }),
  digest: (settings) => ({ parts: [withoutKeys(settings)] }),
  remote: ({ url, mcp }) => ({ url, mcp }),
  load: async (settings, context) => (await import('../a2a/a2a-agent.ts')).a2aAdapter(settings, context),
});
