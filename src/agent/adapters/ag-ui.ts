import * as v from 'valibot';
import { withoutKeys } from '../../redact/secrets.ts';
import { defineAdapter } from '../adapter.ts';
import { httpSettingsSchema, urlOr } from '../http/config.ts';

export const agUiDefinition = defineAdapter({
  description: 'The URL of an agent that speaks AG-UI.',
  schema: urlOr(v.pick(httpSettingsSchema, ['url', 'headers', 'mcp', 'text_only', 'ends_on_close'])),
  capabilities: ({ mcp = false }) => ({ getsTools: mcp }),
  digest: (settings) => ({ parts: [withoutKeys(settings)] }),
  remote: ({ url, mcp }) => ({ url, mcp }),
  async load(settings, context) {
    const [{ httpAdapter }, { underKey }] = await Promise.all([
      import('../http/http-agent.ts'),
      import('../http/under-key.ts'),
    ]);
    return underKey('ag_ui', context, () => httpAdapter({ ...settings, format: 'ag_ui', tool_calls: true }, context));
  },
});
