import type { Tools } from '../tools/tool.ts';
import { InputError } from '../util/errors.ts';
import type { AdapterContext, AgentAdapter } from './adapter.ts';
import {
  ADAPTERS,
  codeTimeoutSeconds,
  DEFAULT_LATE_WAIT_SECONDS,
  findAdapter,
  listReadOnlyTools,
  readRemote,
  type SystemConfig,
} from './config.ts';
import type { Observer } from './observer.ts';

type LoadOptions = Pick<AdapterContext, 'root' | 'onWarning' | 'replaysModel' | 'isReplayOnly'> & { tools: Tools };

/** The adapter that the settings name, inside whatever starts and observes its agent. Each part loads only if it is used. */
export async function loadAdapter(config: SystemConfig, { tools, ...options }: LoadOptions): Promise<AgentAdapter> {
  const { definition, settings } = findAdapter(config);
  if (!definition) throw new InputError(`Say how the agent is reached, with one of: ${ADAPTERS.join(', ')}.`);
  const { start, model_proxy, traces, interrupts } = config;
  const remote = readRemote(config);
  /** Innermost first. */
  const observers: Observer[] = [];
  const context: AdapterContext = {
    ...options,
    interrupts,
    timeout: { seconds: codeTimeoutSeconds(config), isStated: config.timeout_seconds !== undefined },
    lateWaitSeconds: config.late_wait_seconds ?? DEFAULT_LATE_WAIT_SECONDS,
    hasTools: Object.keys(tools).length > 0,
    speaksFirst: Boolean(config.speaks_first || remote?.greets),
    sendsTrace: Boolean(model_proxy || traces),
    variables: async () => Object.assign({}, ...(await Promise.all(observers.map((one) => one.variables())))),
  };
  const observing = { ...context, readOnlyTools: listReadOnlyTools(config, tools), hasTraces: Boolean(traces) };
  if (traces) {
    const { TraceReceiver } = await import('./traces/receiver.ts');
    const port = traces === true ? (start || remote?.process ? 0 : USUAL_OTLP_PORT) : traces.port;
    observers.push(new TraceReceiver(port, observing));
  }
  if (model_proxy) observers.push(new (await import('./proxy/proxy.ts')).ModelProxy(model_proxy, observing));

  let adapter = await definition.load(settings, context);
  if (start)
    adapter = (await import('./process/server.ts')).superviseServer(start, remote?.url, context).wrap(adapter, context);
  if (remote?.mcp) adapter = (await import('./mcp/host.ts')).withMcp(adapter, context);
  return observers.reduce((inner, observer) => observer.wrap(inner), adapter);
}

const USUAL_OTLP_PORT = 4318;

/** Settings that cannot work with the way in which the agent is reached, each with its key. */
export function launchProblems(config: SystemConfig): [key: string, message: string][] {
  const { start, model_proxy, replay_model, traces, model } = config;
  const remote = readRemote(config);
  const messages = {
    start: start && !start.ready && !remote?.url && 'Say how to tell that it has started: { run: …, ready: URL }.',
    model_proxy:
      model_proxy &&
      !(remote && (start || remote.process)) &&
      "The proxy's address reaches the agent through its environment, so Sparring has to start it: use start with a URL, or command.",
    replay_model:
      replay_model && !model_proxy && !model && "Sparring sees the agent's model calls only with model_proxy or model.",
    traces: traces && !remote && 'This is for an agent in another process. In this one, use wrapTools.',
  };
  return Object.entries(messages).flatMap(([key, message]) => (message ? [[key, message] as [string, string]] : []));
}
