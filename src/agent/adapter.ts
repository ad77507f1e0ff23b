import type { GenericSchema, InferOutput } from 'valibot';
import type { Model, ModelReply, ModelRequest } from '../model/model.ts';
import type { Message } from '../record/messages.ts';
import type { ToolEvent } from '../record/record.ts';
import type { AgentTools, Tool } from '../tools/tool.ts';
import type { JsonObject } from '../util/json.ts';
import type { AnyAnswer } from './answer.ts';

/** How the agent under test is reached. */
export interface AgentAdapter {
  /** What is left out is as for an agent in this process that keeps its own state. */
  readonly capabilities?: Partial<Capabilities>;
  /** Changes whenever the agent does. The default is a digest of the source of `open`. */
  readonly digest?: string;
  /** Starts one conversation. Many may be open at once. */
  open(start: SessionStart, host: AdapterHost): AgentSession | Promise<AgentSession>;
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
  /** For an adapter that calls the agent's model itself, so that middleware sees the call and the run notes the model. */
  callModel(model: Model, request: ModelRequest): Promise<ModelReply>;
  /** For an answer that arrives in pieces. If the turn fails, what `read` gives then is recorded. */
  setPartialAnswer: SetPartialAnswer;
  /** For a failure between turns, when there is no `send` to reject. */
  fail(error: unknown): void;
  /** For an answer that comes after the session was closed. Stops resolving if the agent keeps sending them. */
  answerLate(answer?: AnyAnswer): Promise<null>;
}

export type SetPartialAnswer = (read: () => unknown) => void;

export interface AdapterHost extends SessionHost {
  /** `callTool`, as a function for each of the project's tools. */
  tools: AgentTools;
  /** A copy of what this session has heard and said, starting with its history. */
  messages(): Message[];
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
  digest?(settings: Settings, root: string): DigestInputs;
  /** The agent's module, as `file:export`. Its code and imports are part of the digest. */
  module?(settings: Settings): string;
  load(settings: Settings, context: AdapterContext): Promise<AgentAdapter>;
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
  hasTools: boolean;
  onWarning(message: string): void;
}

export function defineAdapter<Schema extends GenericSchema>(
  definition: Omit<AdapterDefinition<InferOutput<Schema>>, 'schema'> & { schema: Schema },
): typeof definition {
  return definition;
}
