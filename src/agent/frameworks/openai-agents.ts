import { importBeside } from '../../config/module.ts';
import { decoded } from '../../util/exact-json.ts';
import { asFields, type Fields } from '../../wire/fields.ts';
import type { Item } from '../../wire/items.ts';
import { readMessage } from '../../wire/message.ts';
import { readUsage } from '../../wire/usage.ts';
import type { AnswerObject, ReportedToolCall } from '../answer.ts';
import { approves, denialOf, type HeldCall } from '../approval.ts';
import { toText } from '../placeholders.ts';
import { type FrameworkSession, type Send, toAnswer } from './framework.ts';

interface RunItem {
  type: string;
  rawItem: Fields;
}

interface RunState {
  approve(item: RunItem): void;
  reject(item: RunItem, options: { message: string }): void;
}

interface RunResult {
  newItems: RunItem[];
  interruptions?: RunItem[];
  finalOutput: unknown;
  history: unknown[];
  lastAgent?: Agent;
  runContext: { usage: unknown };
  state: RunState;
  completed?: Promise<void>;
}

interface Agent {
  tools: Fields[];
}

type ToolListener = (
  context: unknown,
  agent: unknown,
  tool: { name: string },
  result: string,
  details: { toolCall: Fields },
) => void;

interface Sdk {
  Runner: new () => {
    run(agent: Agent, input: unknown, options: object): Promise<RunResult>;
    on(event: 'agent_tool_end', listener: ToolListener): void;
  };
}

export async function read(result: RunResult): Promise<AnswerObject> {
  // The SDK runs a stream whether or not it is read.
  await result.completed;
  const { newItems, interruptions = [], runContext } = result;
  const items = newItems.flatMap(({ type, rawItem }) => (type === 'tool_approval_item' ? [] : readItem(rawItem)));
  const held = interruptions.map(toHeldCall);
  const beforeCalls = items.findLast(({ kind }) => kind === 'agent' || kind === 'result');
  const text = held.length === 0 ? toText(result.finalOutput) : beforeCalls?.kind === 'agent' ? beforeCalls.text : '';
  return toAnswer({ items, text, usage: readUsage(runContext.usage), held });
}

export async function open(agent: Agent, { start, host, file }: FrameworkSession): Promise<Send> {
  const sdk = await importBeside<Sdk>('@openai/agents', file);
  let history: unknown[] = host
    .messages()
    .map(({ role, content }) =>
      role === 'user'
        ? { role, content }
        : { role, status: 'completed', content: [{ type: 'output_text', text: content }] },
    );
  let last: RunResult | undefined;
  return async (message) => {
    const held = last?.interruptions ?? [];
    const isApproved = held.length > 0 && approves(message, host, held.map(toHeldCall));
    for (const item of held) {
      if (isApproved) last?.state.approve(item);
      else last?.state.reject(item, { message: denialOf(message) });
    }
    const [speaker, input] =
      held.length > 0
        ? [agent, last?.state]
        : [last?.lastAgent ?? agent, [...history, { role: 'user', content: message }]];
    const toolCalls: ReportedToolCall[] = [];
    host.setPartialAnswer(() => ({ text: '', toolCalls }));
    // A run that throws gives no items.
    const runner = new sdk.Runner();
    runner.on('agent_tool_end', (_context, _agent, { name }, result, { toolCall }) =>
      toolCalls.push({ name, args: toolCall.arguments, result }),
    );
    last = await runner.run(speaker, input, { context: start.context, signal: host.signal });
    history = last.history;
    return read(last);
  };
}

export function caveat({ tools }: Agent): string | undefined {
  const names = tools.filter(({ on }) => typeof on === 'function').map(({ name }) => name);
  return names.length > 0
    ? `The calls that ${names.join(' and ')} makes are seen only if its tools go through wrapTools.`
    : undefined;
}

function readItem(item: Fields): Item[] {
  const { type, name, id, output, status, providerData } = item;
  if (type !== 'hosted_tool_call')
    return readMessage(asFields(output).type === 'text' ? { ...item, output: [output] } : item) ?? [];
  // It keeps the provider's own item, but for these fields.
  const own = asFields(providerData);
  return readMessage({ id, output, status, type: name, ...own }) ?? [];
}

function toHeldCall({ rawItem }: RunItem): HeldCall {
  return { name: String(rawItem.name), args: decoded(rawItem.arguments) };
}
