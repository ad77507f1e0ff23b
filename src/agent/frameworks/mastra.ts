import { importBeside } from '../../config/module.ts';
import { NOT_RUN } from '../../record/no-result.ts';
import { Fault } from '../../util/fault.ts';
import { asFields, asText, type Fields } from '../../wire/fields.ts';
import { call, type Item, rawResult } from '../../wire/items.ts';
import { readMessages } from '../../wire/message.ts';
import { readUsage } from '../../wire/usage.ts';
import type { AnswerObject } from '../answer.ts';
import { approves, denialOf, type HeldCall } from '../approval.ts';
import { HIDES_CALLS } from '../call-doubts.ts';
import { CallWatcher } from './call-watcher.ts';
import type { FrameworkSession, Send } from './framework.ts';
import { SUB_AGENT_TOOL, watch } from './mastra-watcher.ts';
import { toAnswer } from './run.ts';

interface Output {
  text: string;
  runId?: string;
  steps: { text: string }[];
  error?: unknown;
  tripwire?: { reason?: string };
  totalUsage?: unknown;
  response?: { messages?: unknown[] };
  toolCalls?: { payload: Fields }[];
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
  const watched = CallWatcher.current()?.calls ?? [];
  return toAnswer({
    items: held ? suspendedItems(output) : (readMessages(output.response?.messages ?? []) ?? []),
    texts: textsIn(output),
    usage: readUsage({ ...asFields(output.totalUsage), calls: output.steps.length + (held ? 1 : 0) }),
    held: held ? [held] : [],
    watched,
    describe({ id, name, result, error }) {
      if (!SUB_AGENT_TOOL.test(String(name))) return undefined;
      if (error && id === output.suspendPayload?.toolCallId && output.suspendPayload?.delegatedToolName)
        return { readOnly: true };
      // The result lists only those of the sub-agent's calls that succeeded.
      const isWatched = watched.some((call) => call.id === id && call.readOnly);
      const hasRun = error ? error !== NOT_RUN : 'subAgentThreadId' in asFields(result);
      return { [HIDES_CALLS]: !isWatched && hasRun };
    },
  });
}

export async function open(agent: Agent, { start, host, file }: FrameworkSession): Promise<Send> {
  const { Mastra } = await importBeside<{ Mastra: new (options: object) => unknown }>('@mastra/core/mastra', file);
  // A suspended run is kept by the instance that an agent is registered with.
  if (!agent.getMastraInstance()) new Mastra({ agents: { agent }, logger: false });
  await watch(file);
  const { conversationId } = start;
  const memory = agent.hasOwnMemory() ? { thread: conversationId, resource: conversationId } : undefined;
  let history: unknown[] = host.messages();
  let last: Output | undefined;
  return async (message) => {
    const held = last && heldCallIn(last);
    const watcher = CallWatcher.open();
    const usages: unknown[] = [];
    // A request that failed is a step too, with no tokens.
    const onStepFinish = ({ usage }: Fields): unknown => asFields(usage).inputTokens && usages.push(usage);
    // The step that was suspended finishes first, and has been counted.
    host.setPartialAnswer(() => ({ text: '', toolCalls: watcher.calls, usage: usages.slice(held ? 1 : 0) }));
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

/** The output's own text runs its steps together, and is all that an output processor is sure to have changed. */
function textsIn({ text, steps, tripwire }: Output): string[] {
  if (tripwire) return [tripwire.reason ?? ''];
  const texts = steps.map((step) => step.text);
  const joined = texts.join('');
  return text.startsWith(joined) ? [...texts, text.slice(joined.length)] : [text];
}

function heldCallIn({ suspendPayload }: Pick<Output, 'suspendPayload'>): HeldCall | undefined {
  if (!suspendPayload) return undefined;
  const { toolCallId, toolName, args, delegatedToolName } = suspendPayload;
  if (delegatedToolName) return heldCallIn({ suspendPayload: asFields(suspendPayload.suspendPayload) });
  const name = String(toolName);
  if (!('suspendPayload' in suspendPayload)) return { id: asText(toolCallId), name, args };
  throw new Fault(
    'infrastructure_error',
    `${name} suspended the run to wait for data. A simulated user can answer only an approval.`,
  );
}

/** A run that is suspended gives no messages. */
function suspendedItems({ toolCalls = [], toolResults = [] }: Output): Item[] {
  return [
    ...toolCalls.map(({ payload }) => call(payload.toolCallId, payload.toolName, payload.args)),
    ...toolResults.map(({ payload }) => rawResult(payload.toolCallId, payload.result, payload.isError === true)),
  ];
}
