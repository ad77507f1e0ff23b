import { formerlyMasked } from '../../redact/former-masking.ts';
import { withoutKeys } from '../../redact/secrets.ts';
import { defineAdapter } from '../adapter.ts';
import { type HttpConfig, httpSettingsSchema, listPlaceholders, sendsAllFields, urlOr } from '../http/config.ts';

function offersMcp(http: HttpConfig): boolean {
  return listPlaceholders(http).includes('mcp_url') || (http.mcp === true && sendsAllFields(http));
}

export const httpDefinition = defineAdapter({
  description: 'An agent behind a URL, in any language.',
  schema: urlOr(httpSettingsSchema),
  capabilities(http) {
    const getsTools = offersMcp(http);
    const hasOwnTools = Boolean(http.tool_calls);
    return {
      seesTools: getsTools || hasOwnTools,
      setsClock: getsTools || listPlaceholders(http).includes('now'),
      getsTools,
      hasOwnTools,
    };
  },
  digest: (http) => ({ parts: [withoutKeys(http)], formerParts: [formerlyMasked(http)] }),
  remote: (http) => ({ url: http.url, mcp: offersMcp(http), greets: Boolean(http.open?.greeting) }),
  load: async (http, context) => (await import('../http/http-agent.ts')).httpAdapter(http, context),
});
