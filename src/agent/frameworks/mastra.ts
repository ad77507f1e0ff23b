import { importBeside } from '../../config/module.ts';
import { Fault } from '../../util/fault.ts';
import { asFields, type Fields } from '../../wire/fields.ts';
import { call, type Item, rawResult } from '../../wire/items.ts';
import { readMessages } from '../../wire/message.ts';
import { readUsage } from '../../wire/usage.ts';
import type { AnswerObject } from '../answer.ts';
import { approves, denialOf, type HeldCall } from '../approval.ts';
import { CallList } from '../http/tool-calls.ts';
import { type FrameworkSession, type Send, toAnswer } from './framework.ts';

interface Output {
  text: string;
  runId?: string;
  steps: unknown[];
  error?: unknown;
  tripwire?: { reason?: string };
  totalUsage?: unknown;
  response?: { messages?: unknown[] };
  toolResults?: { payload: Fields }[];
  suspendPayload?: Fields;
}

type Generate = (input: unknown, options?: object) => Promise<Output>;

interface Agent {
  generate: Generate;
  approveToolCallGenerate: Generate;
  declineToolCallGenerate: Generate;
  hasOwnMemory(): boolean;
  getMastraInstance(): unknown;
}

export async function read(result: Output | { getFullOutput(): Promise<Output> }): Promise<AnswerObject> {
  const output = 'getFullOutput' in result ? await result.getFullOutput() : result;
  if (output.error) throw output.error;
  const held = heldCallIn(output);
  // A run that is suspended gives no messages.
  const items = held
    ? [
        ...(output.toolResults ?? []).flatMap(readToolResult),
        call(output.suspendPayload?.toolCallId, held.name, held.args),
      ]
    : (readMessages(output.response?.messages ?? []) ?? []);
  const usage = readUsage({ ...asFields(output.totalUsage), calls: output.steps.length + (held ? 1 : 0) });
  return toAnswer({ items, text: output.text || (output.tripwire?.reason ?? ''), usage, held: held ? [held] : [] });
}

export async function open(agent: Agent, { start, host, file }: FrameworkSession): Promise<Send> {
  const { Mastra } = await importBeside<{ Mastra: new (options: object) => unknown }>('@mastra/core/mastra', file);
  // A suspended run is kept by the instance that an agent is registered with.
  if (!agent.getMastraInstance()) new Mastra({ agents: { agent }, logger: false });
  const { conversationId } = start;
  const memory = agent.hasOwnMemory() ? { thread: conversationId, resource: conversationId } : undefined;
  let history: unknown[] = host.messages();
  let last: Output | undefined;
  return async (message) => {
    const held = last && heldCallIn(last);
    // A run that throws gives no steps.
    const done: Item[] = [];
    const onStepFinish = ({ toolResults = [] }: Output): unknown => done.push(...toolResults.flatMap(readToolResult));
    host.setPartialAnswer(() => ({ text: '', toolCalls: new CallList().addItems(done).all() }));
    const options = { memory, abortSignal: host.signal, onStepFinish };
    const resumed = { ...options, runId: last?.runId, toolCallId: last?.suspendPayload?.toolCallId };
    if (!held) history.push({ role: 'user', content: message });
    if (!held) last = await agent.generate(history, options);
    else if (approves(message, host, [held])) last = await agent.approveToolCallGenerate(resumed);
    else last = await agent.declineToolCallGenerate({ ...resumed, reason: denialOf(message) });
    history = memory ? [] : [...history, ...(last.response?.messages ?? [])];
    return read(last);
  };
}

function heldCallIn({ suspendPayload }: Output): HeldCall | undefined {
  if (!suspendPayload) return undefined;
  const name = String(suspendPayload.toolName);
  if (!('suspendPayload' in suspendPayload)) return { name, args: suspendPayload.args };
  throw new Fault(
    'infrastructure_error',
    `${name} suspended the run to wait for data. A simulated user can answer only an approval.`,
  );
}

function readToolResult({ payload: { toolCallId, toolName, args, result, isError } }: { payload: Fields }): Item[] {
  return [call(toolCallId, toolName, args), rawResult(toolCallId, result, isError === true)];
}
