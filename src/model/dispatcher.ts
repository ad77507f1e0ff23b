import { createRequire } from 'node:module';
import type { Agent, Dispatcher, EnvHttpProxyAgent } from 'undici';

// Undici's entry point also loads fetch, caches, mocks and WebSockets, and takes three times as long as these files.
const require = createRequire(import.meta.url);

// Each request has its own deadline; undici's would cut a slow model off at five minutes whatever that says.
const OPTIONS = { headersTimeout: 0, bodyTimeout: 0, connectTimeout: 5_000 };
const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];
const LOOPBACK = /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

let direct: Dispatcher | undefined;
let proxied: Dispatcher | undefined;

/** Follows the usual proxy variables, except to this machine, which a proxy would take for its own. */
export function dispatcherFor({ hostname }: URL): Dispatcher {
  if (LOOPBACK.test(hostname) || !PROXY_VARIABLES.some((variable) => process.env[variable])) {
    direct ??= new (require('undici/lib/dispatcher/agent.js') as typeof Agent)(OPTIONS);
    return direct;
  }
  proxied ??= new (require('undici/lib/dispatcher/env-http-proxy-agent.js') as typeof EnvHttpProxyAgent)(OPTIONS);
  return proxied;
}
