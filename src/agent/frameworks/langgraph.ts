import { isDeepStrictEqual } from 'node:util';
import { importBeside } from '../../config/module.ts';
import { ofModel, sumUsage, type Usage } from '../../record/usage.ts';
import { Fault } from '../../util/fault.ts';
import { memo } from '../../util/memo.ts';
import { asFields, asList, asText, type Fields } from '../../wire/fields.ts';
import type { Item } from '../../wire/items.ts';
import { readMessage } from '../../wire/message.ts';
import { readUsage } from '../../wire/usage.ts';
import type { AnswerObject } from '../answer.ts';
import { approves, denialOf, type HeldCall } from '../approval.ts';
import { type Case, currentCase } from '../case.ts';
import { agentText } from '../http/shapes.ts';
import { toText } from '../placeholders.ts';
import { type FrameworkSession, type Send, toAnswer } from './framework.ts';
import { GraphWatcher } from './langgraph-watcher.ts';

interface Interrupt {
  id: string;
  value: unknown;
}

interface GraphState {
  messages?: Fields[];
  __interrupt__?: Interrupt[];
}

interface Graph {
  /** LangChain's agents wrap their graph. */
  graph?: Graph;
  checkpointer?: unknown;
  invoke(input: unknown, config: object): Promise<GraphState>;
}

interface Sdk {
  MemorySaver: new () => unknown;
  Command: new (options: { resume: unknown }) => unknown;
}

/** By conversation: the ids of the messages that have been read. A graph returns its whole thread each time. */
const readIds = new WeakMap<Case, Set<unknown>>();

export async function read({ messages = [], __interrupt__: interrupts = [] }: GraphState): Promise<AnswerObject> {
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
  const direct = last?.kind === 'result' && interrupts.length === 0 ? toText(last.value) : undefined;
  const questions = interrupts.filter((one) => heldCallsIn(one).length === 0).map(toQuestion);
  const text = [agentText(items), direct, ...questions].filter(Boolean).join('\n\n');
  return toAnswer({
    items,
    text,
    usage: sumUsage(added.map(({ message }) => usageOf(message))),
    held: interrupts.flatMap(heldCallsIn),
  });
}

export async function open(agent: Graph, session: FrameworkSession): Promise<Send> {
  const { start, host, file } = session;
  const sdk = await importBeside<Sdk>('@langchain/langgraph', file);
  // A graph that is deployed on LangGraph's server has no checkpointer of its own, and needs one to remember.
  (agent.graph ?? agent).checkpointer ??= new sdk.MemorySaver();
  let unsent = host.messages();
  let interrupts: Interrupt[] = [];
  return async (message) => {
    const answers = interrupts.map((one) => [one.id, resumeValue(one, message, session)]);
    const input =
      answers.length > 0
        ? new sdk.Command({ resume: Object.fromEntries(answers) })
        : { messages: [...unsent, { role: 'user', content: message }] };
    unsent = [];
    const watcher = new GraphWatcher(usageOf);
    host.setPartialAnswer(() => ({ text: '', toolCalls: watcher.calls }));
    const { conversationId: thread_id, context } = start;
    const state = await agent.invoke(input, {
      configurable: { ...context, thread_id },
      context,
      signal: host.signal,
      callbacks: [watcher.handler],
    });
    if (!Array.isArray(state?.messages)) {
      const problem =
        "The graph's state has no messages. Export a function that calls the graph, and returns its answer.";
      throw new Fault('infrastructure_error', problem, { halts: 'bad_input' });
    }
    interrupts = state.__interrupt__ ?? [];
    const answer = await read(state);
    const unwatched = asList(answer.toolCalls)
      .map(asFields)
      .filter((call) => !watcher.calls.some((ran) => isSameCall(ran, call)));
    return {
      ...answer,
      toolCalls: [...watcher.calls, ...unwatched],
      usage: watcher.usage ?? answer.usage,
    } as unknown as AnswerObject;
  };
}

function isSameCall(ran: Fields, { id, resumes = id, name, input }: Fields): boolean {
  return ran.id ? ran.id === resumes : ran.name === name && isDeepStrictEqual(ran.input, input);
}

function readLangChainMessage(message: Fields): Item[] {
  const type = message.type ?? (typeof message._getType === 'function' && message._getType());
  return readMessage({ ...message, type }) ?? [];
}

function usageOf({ usage_metadata, response_metadata }: Fields): Usage | undefined {
  const usage = readUsage(usage_metadata);
  return usage && ofModel(asFields(response_metadata).model_name, usage);
}

/** As LangChain's middleware for a human in the loop asks. */
function heldCallsIn({ value }: Interrupt): HeldCall[] {
  return asList(asFields(value).actionRequests).map((request) => ({
    name: String(asFields(request).name),
    args: asFields(request).args,
  }));
}

function toQuestion({ value }: Interrupt): string {
  const { question, message, prompt, ...details } = asFields(value);
  const asked = asText(question ?? message ?? prompt);
  if (!asked) return toText(value);
  return Object.keys(details).length > 0 ? `${toText(details)}\n${asked}` : asked;
}

function resumeValue(interrupt: Interrupt, message: string, { host, interrupts }: FrameworkSession): unknown {
  const held = heldCallsIn(interrupt);
  if (held.length > 0) {
    const decision = approves(message, host, held)
      ? { type: 'approve' }
      : { type: 'reject', message: denialOf(message) };
    return { decisions: held.map(() => decision) };
  }
  if (interrupts)
    return interrupts === 'text' ? message : approves(message, host) ? interrupts.approve : interrupts.reject;
  const problem = `The graph stopped at an interrupt of its own. Say what it is resumed with, in system: "interrupts: { approve: true, reject: false }", or "interrupts: text" for the user's words.`;
  throw new Fault('infrastructure_error', problem, { halts: 'bad_input' });
}
