import { isDeepStrictEqual } from 'node:util';
import { importBeside } from '../../config/module.ts';
import { failureIn } from '../../record/tool-failure.ts';
import { sumUsage } from '../../record/usage.ts';
import { Fault } from '../../util/fault.ts';
import { memo } from '../../util/memo.ts';
import { asFields, asList, type Fields } from '../../wire/fields.ts';
import type { Item } from '../../wire/items.ts';
import { readMessage } from '../../wire/message.ts';
import { agentText } from '../../wire/shapes.ts';
import type { AnswerObject } from '../answer.ts';
import { parsePartialAnswer } from '../answer.ts';
import { approves, denialOf, type HeldCall } from '../approval.ts';
import { UNWATCHED } from '../call-doubts.ts';
import { type Case, currentCase } from '../case.ts';
import { toText } from '../placeholders.ts';
import { CallWatcher } from './call-watcher.ts';
import type { FrameworkSession, Send } from './framework.ts';
import { heldCallsIn, type Interrupt, resumeValue, settleRejected, toQuestion } from './langgraph-interrupts.ts';
import { GraphWatcher, usageOf } from './langgraph-watcher.ts';
import { toAnswer } from './run.ts';

interface GraphState {
  messages?: Fields[];
  /** An empty list at a breakpoint. */
  __interrupt__?: Interrupt[];
}

interface Graph {
  /** LangChain's agents wrap their graph. */
  graph?: Graph;
  checkpointer?: unknown;
  invoke(input: unknown, config: object): Promise<GraphState>;
  getState(config: object): Promise<{ next: string[] }>;
  updateState(config: object, values: object, asNode: string): Promise<unknown>;
}

interface Sdk {
  MemorySaver: new () => unknown;
  Command: new (options: { resume: unknown }) => unknown;
}

const TOOL_NODE = 'tools';
/** LangChain answers these itself: a structured response, and a supervisor's handoffs. */
const HAS_NO_TOOL = /^(?:extract-\d+$|transfer_)/;

/** By conversation: the ids of the messages that have been read. A graph returns its whole thread each time. */
const readIds = new WeakMap<Case, Set<unknown>>();

export async function read(state: GraphState, watched = CallWatcher.current()?.calls ?? []): Promise<AnswerObject> {
  const answer = readState(state);
  const watcher = GraphWatcher.current();
  const answeredIds = new Set(state.messages?.map(({ tool_call_id }) => tool_call_id));
  // Middleware or a node may answer a call without its tool: to block it, or having done the work in another way.
  const isInDoubt = (call: Fields): boolean => {
    const [made] = parsePartialAnswer({ toolCalls: [call] }).toolCalls;
    if (!made || made.error || failureIn(made.result) !== undefined || HAS_NO_TOOL.test(made.name)) return false;
    return (
      Boolean(watcher?.hasSeenRun) &&
      answeredIds.has(call.id) &&
      !('structuredResponse' in state && isDeepStrictEqual(made.args, state.structuredResponse))
    );
  };
  const unwatched = asList(answer.toolCalls)
    .map(asFields)
    .filter((call) => !watched.some((ran) => isSameCall(ran, call)))
    .map((call) => ({ ...call, [UNWATCHED]: isInDoubt(call) }));
  const usage = watcher?.usage ?? answer.usage;
  return { ...answer, toolCalls: [...watched, ...unwatched], usage } as unknown as AnswerObject;
}

function readState(state: GraphState): AnswerObject {
  const { messages = [], __interrupt__: interrupts = [] } = state;
  const known = memo(readIds, currentCase(), () => new Set());
  const all = messages.map((message) => ({ message, items: readLangChainMessage(message) }));
  const latest = currentCase().messages().at(-1)?.content;
  // A graph may write messages in the user's role itself, in the middle of a turn.
  const own = all.findLastIndex(({ items }) => items.some((item) => item.kind === 'user' && item.text === latest));
  const start = own >= 0 ? own : all.findLastIndex(({ items }) => items[0]?.kind === 'user');
  const added = all.slice(start + 1).filter(({ message }) => !message.id || !known.has(message.id));
  for (const { id } of messages) known.add(id);
  const items = added.flatMap((one) => one.items);
  const last = items.at(-1);
  // A tool with returnDirect gives the answer itself.
  const direct = last?.kind === 'result' && !state.__interrupt__ ? toText(last.value) : undefined;
  const questions = interrupts.filter((one) => heldCallsIn(one).length === 0).map(toQuestion);
  return toAnswer({
    items,
    texts: [agentText(items) ?? '', direct ?? '', ...questions],
    usage: sumUsage(added.map(({ message }) => usageOf(message))),
    held: [...interrupts.flatMap(heldCallsIn), ...callsAtBreakpoint(state)],
  });
}

export async function open(agent: Graph, session: FrameworkSession): Promise<Send> {
  const { start, host, file } = session;
  const sdk = await importBeside<Sdk>('@langchain/langgraph', file);
  // A graph that is deployed on LangGraph's server has no checkpointer of its own, and needs one to remember.
  const graph = agent.graph ?? agent;
  graph.checkpointer ??= new sdk.MemorySaver();
  const { conversationId: thread_id, context } = start;
  const configurable = { ...context, thread_id };
  let unsent = host.messages();
  let last: { state: GraphState; watcher?: GraphWatcher } = { state: {} };

  async function inputFor(message: string): Promise<unknown> {
    const answers = last.state.__interrupt__?.map((one) => [one.id, resumeValue(one, message, session)]) ?? [];
    if (answers.length > 0) return new sdk.Command({ resume: Object.fromEntries(answers) });
    const held = callsAtBreakpoint(last.state);
    if (held.length === 0) return { messages: [...unsent, { role: 'user', content: message }] };
    if (approves(message, host, held)) return null;
    const messages = held.map(({ id, name }) => ({ role: 'tool', tool_call_id: id, name, content: denialOf(message) }));
    await graph.updateState({ configurable }, { messages }, TOOL_NODE);
    return null;
  }

  /** What an app does at a breakpoint is its own code. Only before the tools is that known to be an approval. */
  async function checkBreakpoint(state: GraphState): Promise<void> {
    const { next } = await graph.getState({ configurable });
    if (next.length === 0 || (next.every((node) => node === TOOL_NODE) && callsAtBreakpoint(state).length > 0)) return;
    const problem = `The graph stopped at a breakpoint before ${next.join(' and ')}. A simulated user can answer only one before "${TOOL_NODE}". Use interrupt(), or export a function that resumes the graph.`;
    throw new Fault('infrastructure_error', problem, { halts: 'bad_input' });
  }

  return async (message) => {
    const input = await inputFor(message);
    unsent = [];
    const turn = CallWatcher.open();
    const watcher = GraphWatcher.of(turn);
    const { state: paused, watcher: earlier } = last;
    const own = paused.__interrupt__?.filter((one) => heldCallsIn(one).length === 0) ?? [];
    const stopped = own.map(({ id }) => earlier?.interrupted.get(id));
    const wasStopped = (call: Fields): boolean => stopped.some((one) => one && isSameCall(one, call));
    const watched = (): Fields[] =>
      turn.calls.map((call) => (wasStopped(call) ? settleRejected(call, message, session) : call));
    host.setPartialAnswer(() => ({ text: '', toolCalls: watched(), usage: watcher.usage }));
    const state = await agent.invoke(input, {
      configurable,
      context,
      signal: host.signal,
      callbacks: [watcher.handler],
    });
    if (!Array.isArray(state?.messages)) {
      const problem =
        "The graph's state has no messages. Export a function that calls the graph, and returns its answer.";
      throw new Fault('infrastructure_error', problem, { halts: 'bad_input' });
    }
    if (state.__interrupt__?.length === 0) await checkBreakpoint(state);
    last = { state, watcher };
    return read(state, watched());
  };
}

function callsAtBreakpoint({ messages = [], __interrupt__: interrupts }: GraphState): HeldCall[] {
  if (interrupts?.length !== 0) return [];
  return messages
    .slice(-1)
    .flatMap(readLangChainMessage)
    .filter((item) => item.kind === 'call');
}

function isSameCall(ran: Fields, { id, resumes = id, name, input }: Fields): boolean {
  return ran.id ? ran.id === resumes : ran.name === name && isDeepStrictEqual(ran.input, input);
}

function readLangChainMessage(message: Fields): Item[] {
  const type = message.type ?? (typeof message._getType === 'function' && message._getType());
  return readMessage({ ...message, type }) ?? [];
}
