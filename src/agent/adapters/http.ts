import { formerlyMasked } from '../../redact/former-masking.ts';
import { withoutKeys } from '../../redact/secrets.ts';
import { defineAdapter } from '../adapter.ts';
import { httpSchema, listPlaceholders } from '../http/config.ts';

export const httpDefinition = defineAdapter({
  description: 'An agent behind a URL, in any language.',
  schema: httpSchema,
  capabilities(http) {
    const sent = listPlaceholders(http);
    const getsTools = sent.includes('mcp_url');
    const hasOwnTools = Boolean(http.tool_calls);
    return {
      seesTools: getsTools || hasOwnTools,
      setsClock: getsTools || sent.includes('now'),
      getsTools,
      hasOwnTools,
    };
  },
  digest: (http) => ({ parts: [withoutKeys(http)], formerParts: [formerlyMasked(http)] }),
  load: async (http, context) => (await import('../http/http-agent.ts')).httpAdapter(http, context),
});
