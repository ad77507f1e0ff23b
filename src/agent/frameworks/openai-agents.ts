import { importBeside } from '../../config/module.ts';
import { addTo, type Usage } from '../../record/usage.ts';
import { decoded } from '../../util/exact-json.ts';
import { Fault } from '../../util/fault.ts';
import { asFields, asText, type Fields } from '../../wire/fields.ts';
import type { Item } from '../../wire/items.ts';
import { readMessage } from '../../wire/message.ts';
import { readUsage } from '../../wire/usage.ts';
import type { AnswerObject } from '../answer.ts';
import { approves, denialOf, type HeldCall } from '../approval.ts';
import { HIDES_CALLS } from '../call-doubts.ts';
import { toText } from '../placeholders.ts';
import { CallWatcher } from './call-watcher.ts';
import type { FrameworkSession, Send } from './framework.ts';
import { isSubAgent, watch } from './openai-agents-watcher.ts';
import { toAnswer } from './run.ts';

interface RunItem {
  type: string;
  rawItem: Fields;
  agent?: Agent;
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

interface Sdk {
  Runner: new () => {
    run(agent: Agent, input: unknown, options: object): Promise<RunResult>;
  };
  RunContext: new (context: unknown) => RunResult['runContext'];
}

/** `isOwn` is for a run that Sparring made itself. */
export async function read(result: RunResult, isOwn = false): Promise<AnswerObject> {
  // The SDK runs a stream whether or not it is read.
  await result.completed;
  const watched = CallWatcher.current()?.calls ?? [];
  const { newItems, interruptions = [], runContext } = result;
  const items = newItems.flatMap(({ type, rawItem }) => (type === 'tool_approval_item' ? [] : readItem(rawItem)));
  const held = interruptions.map(toHeldCall);
  const lastResult = items.findLastIndex(({ kind }) => kind === 'result');
  const saidIn = (some: Item[]): string[] => some.flatMap((item) => (item.kind === 'agent' ? item.text : []));
  // A function that returns a whole result stands for an app that shows only the final output.
  const earlier = isOwn || 'completed' in result ? saidIn(items.slice(0, lastResult + 1)) : [];
  const latest = held.length === 0 ? [toText(result.finalOutput)] : saidIn(items.slice(lastResult + 1));
  const subAgents = newItems.flatMap(({ agent }) => agent?.tools.filter(isSubAgent) ?? []).map(({ name }) => name);
  return toAnswer({
    items,
    texts: [...earlier, ...latest],
    usage: readUsage(runContext.usage),
    held,
    watched,
    describe({ id, name }) {
      if (!subAgents.includes(name)) return undefined;
      return isOwn || watched.some((call) => call.id === id) ? { readOnly: true } : { [HIDES_CALLS]: true };
    },
  });
}

export async function open(agent: Agent, { start, host, file }: FrameworkSession): Promise<Send> {
  const sdk = await importBeside<Sdk>('@openai/agents', file);
  await watch(file);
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
    const watcher = CallWatcher.open();
    const context = (held.length > 0 && last?.runContext) || new sdk.RunContext(start.context);
    const counted = readUsage(context.usage);
    const usage = (): Usage | undefined => counted && addTo(readUsage(context.usage) ?? counted, counted, -1);
    host.setPartialAnswer(() => ({ text: '', toolCalls: watcher.calls, usage: usage() }));
    last = await new sdk.Runner().run(speaker, input, { context, signal: host.signal }).catch(explainGuardrail);
    history = last.history;
    return read(last, true);
  };
}

/** A guardrail that trips may be the agent working as meant, and only the app knows what the user then reads. */
function explainGuardrail(cause: unknown): never {
  if (!/^(?:In|Out)putGuardrailTripwireTriggered$/.test(Object(cause).name)) throw cause;
  const message = `A guardrail stopped the run (${Object(cause).name}), and it is not known what the user would see. Export a function that catches this, and returns your app's message.`;
  throw new Fault('infrastructure_error', message);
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
  return { id: asText(rawItem.callId), name: String(rawItem.name), args: decoded(rawItem.arguments) };
}
