import type http from 'node:http';
import { BlockList, isIP } from 'node:net';
import { memo } from '../util/memo.ts';
import { perProject } from '../util/project-scope.ts';

/** The client and the connection pool that reach a server, directly or through a proxy. */
export interface ProxyRoute {
  request: typeof http.request;
  agent: http.Agent;
}

// Idle connections close before the five seconds after which many servers drop them, perhaps under a new request.
const IDLE_MS = 4_000;
export const LOOPBACK = /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

const routes = perProject(() => new Map<string, Promise<ProxyRoute>>());

/** One pool of connections for each project and origin. Node's own client starts a tenth of a second sooner than `fetch`. */
export function routeTo(url: URL, idleMs = IDLE_MS): Promise<ProxyRoute> {
  return memo(routes(), `${url.origin} ${idleMs}`, () => openRoute(url, { keepAlive: true, timeout: idleMs }));
}

async function openRoute(url: URL, pool: http.AgentOptions): Promise<ProxyRoute> {
  const isSecure = url.protocol === 'https:';
  // An import would read all of the module's exports, which from Node 22 loads a WebSocket client.
  const { request, Agent } = process.getBuiltinModule(isSecure ? 'node:https' : 'node:http');
  const proxy = proxyFor(url, process.env);
  if (!proxy) return { request, agent: new Agent(pool) };
  const agent = isSecure
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, pool)
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy, pool);
  return { request, agent };
}

/**
 * Follows the usual variables, except for a loopback address, which would lead to the proxy's own machine.
 * @internal Exported for tests.
 */
export function proxyFor({ protocol, hostname, port }: URL, env: NodeJS.ProcessEnv): string | undefined {
  const isSecure = protocol === 'https:';
  const proxy = (isSecure && (env.https_proxy || env.HTTPS_PROXY)) || env.http_proxy || env.HTTP_PROXY;
  if (!proxy || LOOPBACK.test(hostname)) return undefined;
  const names = [`.${hostname}`, `.${hostname}:${port || (isSecure ? 443 : 80)}`];
  const isExempt = (env.no_proxy || env.NO_PROXY || '')
    .toLowerCase()
    .split(/[,\s]+/)
    .filter(Boolean)
    .some(
      (entry) =>
        entry === '*' ||
        names.some((name) => name.endsWith(entry.replace(/^\*?\.?/, '.'))) ||
        isInRange(hostname, entry),
    );
  if (isExempt) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** `range` is an address, with or without a prefix length. */
function isInRange(hostname: string, range: string): boolean {
  const [address = '', network = '', length] = [hostname, ...range.split('/')].map((part) =>
    part.replace(/[[\]]/g, ''),
  );
  const version = isIP(address);
  const bits = version === 4 ? 32 : 128;
  const prefix = Number(length ?? bits);
  if (version === 0 || isIP(network) !== version || !Number.isInteger(prefix) || prefix < 0 || prefix > bits)
    return false;
  const list = new BlockList();
  const family = version === 4 ? 'ipv4' : 'ipv6';
  list.addSubnet(network, prefix, family);
  return list.check(address, family);
}
