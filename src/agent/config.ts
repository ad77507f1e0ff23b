import * as v from 'valibot';
import { optional, text, textList } from '../config/fields.ts';
import { fileDigest } from '../source/file-digest.ts';
import type { Tools } from '../tools/tool.ts';
import type { AdapterDefinition, AgentAdapter, Capabilities, DigestInputs, RemoteAgent, ToolOffer } from './adapter.ts';
import { a2aDefinition } from './adapters/a2a.ts';
import { agUiDefinition } from './adapters/ag-ui.ts';
import { callableDefinition } from './adapters/callable.ts';
import { commandDefinition } from './adapters/command.ts';
import { functionDefinition } from './adapters/function.ts';
import { httpDefinition } from './adapters/http.ts';
import { modelDefinition } from './adapters/model.ts';
import { webSocketDefinition } from './adapters/websocket.ts';
import { interruptsSchema } from './frameworks/config.ts';
import { startSchema } from './process/config.ts';
import { listSourceFiles } from './process/sources.ts';
import { modelProxySchema } from './proxy/config.ts';

/** The adapters that a project file can name, by their key under `system`. */
const DEFINITIONS = {
  agent: functionDefinition,
  callable: callableDefinition,
  http: httpDefinition,
  model: modelDefinition,
  command: commandDefinition,
  a2a: a2aDefinition,
  ag_ui: agUiDefinition,
  websocket: webSocketDefinition,
};

type AdapterName = keyof typeof DEFINITIONS;

export const ADAPTERS = Object.keys(DEFINITIONS) as AdapterName[];

const DEFAULT_TIMEOUT_SECONDS = 120;
export const DEFAULT_LATE_WAIT_SECONDS = 5;
const MAX_TIMEOUT_SECONDS = 86_400;
const DEFAULT_CAPABILITIES: Capabilities = {
  seesTools: true,
  setsClock: true,
  getsTools: true,
  hasOwnTools: true,
  keepsState: true,
  timesSteps: false,
};

const adapterEntries = Object.fromEntries(
  Object.entries(DEFINITIONS).map(([name, { schema, description }]) => [name, optional(schema, description)]),
) as { [Name in AdapterName]: ReturnType<typeof optional<(typeof DEFINITIONS)[Name]['schema']>> };

/** These belong to one way of reaching an agent, so a version that is reached in another way does not inherit them. */
export const launchEntries = {
  start: optional(startSchema, "A command that starts the agent's server. Sparring awaits it, and stops it."),
  model_proxy: optional(modelProxySchema, "Sees a started agent's tool calls and tokens in its model's traffic."),
  replay_model: optional(v.boolean(), "Put the agent's own model calls on the cassettes."),
  traces: optional(
    v.union([
      v.boolean(),
      v.strictObject({ port: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(65_535)) }),
    ]),
    "Read the agent's tool calls from the OpenTelemetry spans that it exports.",
  ),
};

/** What says which agent is under test, and how to reach it. A version may override any of it. */
export const systemEntries = {
  ...adapterEntries,
  ...launchEntries,
  read_only: optional(textList, "The agent's own tools that change nothing."),
  interrupts: optional(interruptsSchema, "What a LangGraph graph's own interrupt() is resumed with."),
  options: optional(v.record(v.string(), v.unknown()), 'Handed to the agent as `options`.'),
  speaks_first: optional(v.boolean(), 'Ask the agent for a greeting, with an empty message, before the user speaks.'),
  timeout_seconds: optional(
    v.pipe(v.number(), v.minValue(0.001), v.maxValue(MAX_TIMEOUT_SECONDS)),
    `How long one answer may take. The default is ${DEFAULT_TIMEOUT_SECONDS}.`,
  ),
  late_wait_seconds: optional(
    v.pipe(v.number(), v.minValue(0), v.maxValue(MAX_TIMEOUT_SECONDS)),
    `How long a run waits after its last answer for late calls and frames. The default is ${DEFAULT_LATE_WAIT_SECONDS}.`,
  ),
  model_name: optional(text, 'The model behind the agent, for its price and its family.'),
  family: optional(text, "The family of the agent's model, where its name does not show it."),
};

export type SystemConfig = v.InferOutput<v.StrictObjectSchema<typeof systemEntries, undefined>> & { name: string };

export function adaptersOf(config: Partial<Record<AdapterName, unknown>>): AdapterName[] {
  return ADAPTERS.filter((adapter) => config[adapter] !== undefined);
}

/** The adapter that the settings name. There is none where the caller passes the agent in code. */
export function findAdapter(config: Partial<SystemConfig>): {
  definition?: AdapterDefinition<unknown>;
  settings?: unknown;
} {
  const [name] = adaptersOf(config);
  return name ? { definition: DEFINITIONS[name], settings: config[name] } : {};
}

/** What can be known of an agent without running it. `given` is an adapter that takes the place of the settings' one. */
export function readCapabilities(config: SystemConfig, root?: string, given?: AgentAdapter): Capabilities {
  const { definition, settings } = findAdapter(config);
  if (given) return { ...DEFAULT_CAPABILITIES, ...given.capabilities };
  const isObserved = config.traces || config.model_proxy?.some(({ tool_calls }) => tool_calls !== false);
  const observed = isObserved && { seesTools: true, hasOwnTools: true };
  return { ...DEFAULT_CAPABILITIES, ...definition?.capabilities?.(settings, root), ...observed };
}

/** The capability, for which the agent's module may have to be imported. */
export async function readKeepsState(config: SystemConfig, root: string, given?: AgentAdapter): Promise<boolean> {
  const { definition, settings } = findAdapter(config);
  if (!given && definition?.keepsState) return definition.keepsState(settings, root);
  return readCapabilities(config, undefined, given).keepsState;
}

/** Undefined for an agent in this process. */
export function readRemote(config: Partial<SystemConfig>): RemoteAgent | undefined {
  const { definition, settings } = findAdapter(config);
  return definition?.remote?.(settings);
}

/** Whether a run ends with `late_wait_seconds`. */
export function waitsForLateCalls({ model_proxy, traces, websocket, late_wait_seconds }: SystemConfig): boolean {
  return Boolean(model_proxy || traces || websocket) && late_wait_seconds !== 0;
}

/** The agent's module, as `file:export`, if its adapter loads one. */
export function agentModule(config: Partial<SystemConfig>): string | undefined {
  const { definition, settings } = findAdapter(config);
  return definition?.module?.(settings);
}

/** What identifies the agent besides its module. An adapter with no `digest` has its settings among the `shared`. */
export function readDigestInputs(config: SystemConfig, root: string): Partial<DigestInputs> & { shared: object } {
  const { definition, settings } = findAdapter(config);
  const digested = ADAPTERS.filter((name) => DEFINITIONS[name].digest);
  const leftOut = ['name', 'timeout_seconds', 'late_wait_seconds', 'replay_model', ...digested];
  const shared = Object.fromEntries(Object.entries(config).filter(([key]) => !leftOut.includes(key)));
  const own = definition?.digest?.(settings, root);
  const started = [config.start, readRemote(config)?.process].flatMap((one) => (one ? listSourceFiles(one, root) : []));
  if (started.length === 0) return { shared, ...own };
  return {
    shared: { ...shared, sources: started.map(fileDigest) },
    ...own,
    files: [...(own?.files ?? []), ...started],
  };
}

export function agentModelOf({ model, model_name, family }: SystemConfig): { model?: string; family?: string } {
  return { model: model?.model ?? model_name, family: model?.family ?? family };
}

/** How long the agent's own code, a tool or a hook may take. */
export function codeTimeoutSeconds(config: SystemConfig): number {
  return config.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;
}

/** How long one answer may take. */
export function turnTimeoutSeconds(config: SystemConfig, { timesSteps }: Capabilities): number {
  return timesSteps ? MAX_TIMEOUT_SECONDS : codeTimeoutSeconds(config);
}

export function listReadOnlyTools({ read_only = [] }: SystemConfig, tools: Tools): string[] {
  return [...read_only, ...Object.keys(tools).filter((name) => tools[name]?.readOnly)];
}

export function describeTools(tools: Tools): ToolOffer[] {
  return Object.entries(tools).map(([name, { description, parameters, readOnly }]) => ({
    name,
    description,
    parameters: { type: 'object', properties: {}, ...parameters },
    readOnly: readOnly === true,
  }));
}
