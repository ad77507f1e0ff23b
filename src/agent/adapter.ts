import type { GenericSchema, InferOutput } from 'valibot';
import type { Model, ModelReply, ModelRequest } from '../model/model.ts';
import type { Message } from '../record/messages.ts';
import type { ToolEvent, UserAct } from '../record/record.ts';
import type { ReportedModel } from '../record/reported-models.ts';
import type { Usage } from '../record/usage.ts';
import type { AgentTools, Tool } from '../tools/tool.ts';
import type { JsonObject } from '../util/json.ts';
import type { AnyAnswer } from './answer.ts';
import type { InterruptsConfig } from './frameworks/config.ts';
import type { ProcessConfig } from './process/config.ts';

/** How the agent under test is reached. */
export interface AgentAdapter {
  /** What is left out is as for an agent in this process that keeps its own state. */
  readonly capabilities?: Partial<Capabilities>;
  /** Changes whenever the agent does. The default is a digest of the source of `open`. */
  readonly digest?: string;
  /** Awaited before each conversation's setup hook. What it gives is called after the teardown hook. */
  reserve?(scenario: string, signal: AbortSignal): Promise<() => void>;
  /** Starts one conversation. Many may be open at once. */
  open(start: SessionStart, host: AdapterHost): AgentSession | Promise<AgentSession>;
  /** Awaited after a run's last conversation, while `withdraw` still counts. */
  settle?(signal: AbortSignal): Promise<unknown>;
  /** Called once, when the function that it was passed to has made its last run. */
  close?(): unknown;
}

export interface AgentSession<Reply = AnyAnswer> {
  /** What the agent said on opening, if it speaks first. */
  readonly greeting?: Reply;
  /** Gives the agent's answer to the user's message. Sparring waits for it before it sends the next. */
  send(message: string): Reply | Promise<Reply>;
  /** Called once, however the conversation ended. After a failure, a `send` may still be under way. */
  close?(): unknown;
}

/** All that the agent is told of a conversation, as JSON. Nothing here leads to the persona, goal or facts. */
export interface SessionStart {
  /** The scenario's id. */
  scenario: string;
  /** New for every conversation, also for one that starts again. */
  conversationId: string;
  /** The frozen clock, or else the time at which the conversation began, in ISO 8601. */
  now: string;
  context: JsonObject;
  /** `system.options` from the project file. */
  options: JsonObject;
  tools: readonly ToolOffer[];
  /** The turns that the session continues from, as in a fork. The agent does not greet after them. */
  history: readonly HistoryEvent[];
}

export type HistoryEvent =
  | { type: 'user' | 'agent'; turn: number; text: string }
  | Pick<ToolEvent, 'type' | 'turn' | 'name' | 'args' | 'result' | 'error'>;

/** One of the project's tools, as a model is told of it. */
export interface ToolOffer {
  name: string;
  description?: string;
  parameters: JsonObject;
  readOnly: boolean;
}

/** What the engine does for a session. */
export interface SessionHost {
  /** Aborts when the conversation fails or is given up. */
  signal: AbortSignal;
  /** Runs and records a call of the project's tool `name`, or of `tool` as if the project declared it. `id` is the model's. */
  callTool(name: string, args?: unknown, tool?: Tool, id?: string): Promise<unknown>;
  /**
   * For an adapter that calls the agent's model itself, so that middleware sees the call and the run notes the model.
   * With an `identity`, which stands for the model and its settings, `replay_model` applies.
   */
  callModel(model: Model, request: ModelRequest, identity?: JsonObject): Promise<ModelReply & { replayed?: boolean }>;
  /** For a call that the agent makes to its model. Under `replay_model` a cassette may answer in place of `live`. */
  relayModelCall<Reply>(call: AgentModelCall<Reply>, live: () => Promise<Reply>): Promise<Relayed<Reply>>;
  /** For a wait that is not the agent's. It is no part of the turn's time, whose limit starts anew afterwards. */
  untimed<T>(wait: Promise<T>): Promise<T>;
  /** Records no time for this turn, because that would say nothing of the agent. */
  omitTime(): void;
  /** What the simulated user meant by its latest message. A scripted line has no act. */
  userAct(): UserAct['kind'] | undefined;
  /** The number of the turn under way, which counts on through later visits. Before any message, 0. */
  turn(): number;
  /** For an answer that arrives in pieces. If the turn fails, what `read` gives then is recorded. */
  setPartialAnswer: SetPartialAnswer;
  /** Asked if the turn under way reaches its time limit. An error that it gives is the cause, and replaces the timeout. */
  setTimeoutCause(find: () => Promise<unknown>): void;
  /** For an adapter that learns of tools only from the model's requests. Calls of any other tool may have gone unseen. */
  noteToolsOffered(names: readonly string[]): void;
  /** For a failure between turns, when there is no `send` to reject. */
  fail(error: unknown): void;
  /** Leaves the conversation unscored, even if it has a verdict by now. Checks see the `toolCalls` that came late. */
  withdraw(reason: string, toolCalls?: readonly unknown[]): void;
  /** For an answer that comes after the session was closed. Stops resolving if the agent keeps sending them. */
  answerLate(answer?: AnyAnswer): Promise<null>;
}

export interface AgentModelCall<Reply> {
  model?: string;
  /** The model, its settings, its instructions and its tools. */
  setup: JsonObject;
  /** The rest of the request. */
  request: JsonObject;
  /** The request's last message, by which a person knows the recording. */
  label: string;
  /** Undefined for a reply that must not be recorded. */
  describe(reply: Reply): { usage?: Usage; reported?: ReportedModel } | undefined;
}

export interface Relayed<Reply> {
  reply: Reply;
  replayed: boolean;
}

export type SetPartialAnswer = (read: () => unknown) => void;

export interface AdapterHost extends SessionHost {
  /** `callTool`, as a function for each of the project's tools. */
  tools: AgentTools;
  /** A copy of what this session has heard and said, starting with its history. */
  messages(): Message[];
  /** For an agent in another process: where it can call the project's tools. */
  mcpUrl?: string;
}

export interface Capabilities {
  /** Its tool calls can reach the record. */
  seesTools: boolean;
  /** It is told the frozen time. */
  setsClock: boolean;
  /** It can call the project's tools, and so change the fixtures' state. */
  getsTools: boolean;
  /** It can report calls to tools that the project does not declare. */
  hasOwnTools: boolean;
  /** It cannot continue from `history`, so a fork sends it the earlier turns again. */
  keepsState: boolean;
  /** The adapter applies the time limit to each step, because a turn also includes Sparring's own queue and retries. */
  timesSteps: boolean;
}

/** A kind of agent that a project file can name under `system`. */
export interface AdapterDefinition<Settings> {
  description: string;
  schema: GenericSchema<unknown, Settings>;
  /** Where they differ from the defaults. Files are read only when `root` is given. */
  capabilities?(settings: Settings, root?: string): Partial<Capabilities>;
  /** Overrides the capability, where only the agent's module can tell. */
  keepsState?(settings: Settings, root: string): Promise<boolean>;
  digest?(settings: Settings, root: string): DigestInputs;
  /** The agent's module, as `file:export`. Its code and imports are part of the digest. */
  module?(settings: Settings): string;
  /** Only an agent in another process has this. */
  remote?(settings: Settings): RemoteAgent;
  load(settings: Settings, context: AdapterContext): Promise<AgentAdapter>;
}

export interface RemoteAgent {
  url?: string;
  /** The process is the adapter's own to start. */
  process?: ProcessConfig;
  /** It is offered the project's tools over MCP. */
  mcp?: boolean;
  /** It greets as a conversation opens, without being asked. */
  greets?: boolean;
}

/** What identifies an agent, besides its module and the settings that all adapters share. */
export interface DigestInputs {
  parts: unknown[];
  /** The parts as 0.1.0 digested them, where they differ. */
  formerParts?: unknown[];
  /** Files that the parts were read from. */
  files?: string[];
}

export interface AdapterContext {
  root: string;
  speaksFirst: boolean;
  /** The time limit, and whether the project set it. */
  timeout: { seconds: number; isStated: boolean };
  /** How long the agent may still act after a run's last answer. */
  lateWaitSeconds: number;
  hasTools: boolean;
  /** The agent's own model calls go on the cassettes. */
  replaysModel: boolean;
  /** The run has --replay. */
  isReplayOnly: boolean;
  /** Each turn carries a `traceparent`. */
  sendsTrace: boolean;
  /** What the model proxy and the receiver of traces need a started process to have in its environment. */
  variables(): Promise<Record<string, string>>;
  /** What a LangGraph graph is resumed with. */
  interrupts?: InterruptsConfig;
  onWarning(message: string): void;
}

export function defineAdapter<Schema extends GenericSchema>(
  definition: Omit<AdapterDefinition<InferOutput<Schema>>, 'schema'> & { schema: Schema },
): typeof definition {
  return definition;
}
