import { addressProblem, type HttpConfig } from '../../agent/http/config.ts';
import { superviseServer } from '../../agent/process/server.ts';
import type { Upstream } from '../../agent/proxy/config.ts';
import { chooseVariables } from '../../agent/proxy/variables.ts';
import { resolveReference } from '../../config/module.ts';
import { InputError } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import type { ProtocolName } from '../../wire/formats.ts';
import { withExportName } from './detect.ts';
import { findRoute } from './openapi.ts';
import { type ProbeOptions, probeAgent } from './probe.ts';

const START_UP_SECONDS = 120;

/** How the agent is reached. Paths are relative to the new project. */
export interface AgentChoices extends ProbeOptions {
  agent?: string;
  callable?: string;
  command?: string;
  /** The agent there gets one message, to learn how its replies are read, unless `format` says so. */
  http?: string;
  format?: ProtocolName;
  a2a?: string;
  agUi?: string;
  websocket?: string;
  /** The command that starts the server. With an `http` that has no path, the server is asked for its routes. */
  start?: string;
  /** The APIs that a started agent calls. */
  modelProxy?: string[];
}

export function namesAgent({ agent, callable, command, http, a2a, agUi, websocket }: AgentChoices): boolean {
  return (agent ?? callable ?? command ?? http ?? a2a ?? agUi ?? websocket) !== undefined;
}

/** The settings of `system` that say how to reach the agent, or undefined if none is chosen. */
export async function chooseAgent(choices: AgentChoices, root: string): Promise<object | undefined> {
  const { agent, callable, command, http, format, reading, a2a, agUi, websocket, start, modelProxy = [] } = choices;
  const ways = { agent, callable, command, http, a2a, ag_ui: agUi, websocket };
  const url = http ?? a2a ?? agUi ?? websocket?.replace(/^ws/, 'http');
  const problem = [
    Object.values(ways).filter((way) => way !== undefined).length > 1 && 'Name one way to reach the agent.',
    format && http === undefined && 'A format is that of an agent at a URL. Give --http too.',
    Object.values({ ...reading }).some(Boolean) &&
      http === undefined &&
      '--reply and its like say how an agent at a URL is read. Give --http too.',
    start && url === undefined && '--start starts a server. Give its address too, as with --http.',
    modelProxy.length > 0 &&
      !start &&
      !command &&
      '--model-proxy is for an agent that Sparring starts. Give --start or --command too.',
  ].find(Boolean);
  if (problem) throw new InputError(problem);
  const message = [url ?? [], ...modelProxy].flat().map(addressProblem).find(Boolean);
  if (message) throw new InputError({ field: Object.keys(ways).find((key) => Reflect.get(ways, key)), message });
  if (agent !== undefined) ways.agent = withExportName(agent, root);
  if (callable !== undefined) resolveReference(callable, root);
  if (!namesAgent(choices)) return undefined;

  const upstreams = modelProxy.map((base_url) => ({ base_url }));
  const probe = (): Promise<HttpConfig> => findHttp(http ?? '', choices);
  const found =
    http !== undefined &&
    (format
      ? { url: http, format, ...reading }
      : await (start ? whileStarted(start, http, root, upstreams, probe) : probe()));
  return { start, ...ways, http: found || undefined, model_proxy: upstreams.length > 1 ? upstreams : upstreams[0] };
}

async function findHttp(url: string, choices: AgentChoices): Promise<HttpConfig> {
  const route = (choices.start && url === new URL(url).origin && (await findRoute(url, choices.signal))) || { url };
  return route.format ? route : probeAgent(route, choices);
}

async function whileStarted<T>(
  run: string,
  url: string,
  root: string,
  upstreams: readonly Upstream[],
  work: () => Promise<T>,
): Promise<T> {
  // There is no proxy yet. Without these, the agent would take its prompt and key to its provider's default address.
  const addresses = chooseVariables(upstreams).flatMap((names, at) =>
    names.map((name) => [name, upstreams[at]?.base_url]),
  );
  const context = {
    root,
    timeout: { seconds: START_UP_SECONDS, isStated: false },
    variables: async () => Object.fromEntries(addresses),
    onWarning() {},
  };
  const server = superviseServer({ run }, url, context);
  try {
    await server.ensureRunning();
    return await work();
  } catch (error) {
    throw error instanceof Fault ? new InputError(error.message) : error;
  } finally {
    await server.stop();
  }
}
