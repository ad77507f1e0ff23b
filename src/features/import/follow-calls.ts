import { type CallItem, type Item, type ModelExchange, omitted } from '../../wire/items.ts';
import type { TraceSpan } from '../../wire/span.ts';
import { OpenCalls } from './builder.ts';
import { MessageHistory } from './history.ts';

/** Model calls that belong together, and the system prompt of the latest. */
interface Thread {
  history: MessageHistory;
  prompt: string;
  calls: number;
  lastStep: number;
  /** How many of the history's items came before this trace's first answer. */
  asked: number;
}

const MAX_THREADS_SEARCHED = 20;

/** What model calls and tool spans, in order, say of the conversation. */
export function followCalls(steps: readonly TraceSpan[]): ModelExchange {
  const threads: Thread[] = [];
  const placed: { item: Item; thread?: Thread }[] = [];
  const requested = new OpenCalls<CallItem>();
  const unrequested = new OpenCalls<{ item: Item }>();
  for (const [step, { model, tool }] of steps.entries()) {
    if (tool) {
      const call = takeCallOf(tool, requested);
      const entry = { item: { kind: 'call', ...tool, hasRun: true } satisfies Item };
      if (call) Object.assign(call, { outcome: tool.outcome, hasRun: true });
      else {
        placed.push(entry);
        unrequested.add(tool, entry);
      }
    } else if (model) {
      const thread = findOrAddThread(model, threads);
      thread.lastStep = step;
      const answer = new Set(model.output);
      const added = thread.history.add(model, true);
      if (thread.calls++ === 0) thread.asked = added.filter((item) => !answer.has(item)).length;
      for (const item of added) {
        if (item.kind === 'call' && answer.has(item)) requested.add(item, item);
        // Where a model's answer was not recorded, its call shows up only in the next prompt, after the tool's span.
        const early = item.kind === 'call' && !answer.has(item) ? unrequested.take(item) : undefined;
        if (early) Object.assign(early.item, item);
        else placed.push({ item, thread });
      }
    }
  }
  const main = chooseMainThread(threads);
  const input = main?.history.items.slice(0, main.asked) ?? [];
  const asked = new Set(input);
  // What tools did is kept, whichever thread called them.
  const output = placed
    .filter(({ item, thread }) => (thread === main ? !asked.has(item) : item.kind === 'call' || item.kind === 'result'))
    .map(({ item }) => item);
  for (const thread of threads) {
    if (thread !== main) output.push(...Array(thread.calls).fill(omitted('model call beside the conversation')));
  }
  return { input, output };
}

/** The call that a tool's span stands for. A span's name may have words before the tool's, such as `tool.track`. */
export function takeCallOf(span: Pick<CallItem, 'id' | 'name'>, calls: OpenCalls<CallItem>): CallItem | undefined {
  return calls.take(span) ?? calls.take({ name: span.name.replace(/^.*[ :.]/, '') });
}

/** A call with a prompt of its own and nothing of the conversation, such as a guardrail or a title, stands apart. */
function findOrAddThread({ input }: ModelExchange, threads: Thread[]): Thread {
  const prompt = input.flatMap((item) => (item.kind === 'system' ? item.text : [])).join();
  const recent = threads.slice(-MAX_THREADS_SEARCHED);
  let thread =
    recent.findLast((each) => each.history.isContinuedBy(input)) ??
    recent.findLast((each) => prompt === '' || each.prompt === prompt);
  if (!thread) {
    thread = { history: new MessageHistory(), prompt, calls: 0, lastStep: 0, asked: 0 };
    threads.push(thread);
  }
  thread.prompt = prompt || thread.prompt;
  return thread;
}

/**
 * The conversation is the thread with the most messages, and then the one in which the agent says most. It is never
 * one that ran while another waited for a tool: that is a sub-agent, even where its spans do not hang below the tool's.
 */
function chooseMainThread(threads: readonly Thread[]): Thread | undefined {
  let waitedUntil = -1;
  const ranked = threads.flatMap((thread) => {
    const { items } = thread.history;
    if (thread.lastStep < waitedUntil) return [];
    if (items.some((item) => item.kind === 'call')) waitedUntil = thread.lastStep;
    const spoken = items.reduce((sum, item) => sum + (item.kind === 'agent' ? item.text.length : 0), 0);
    return { thread, size: items.length, spoken };
  });
  return ranked.sort((a, b) => b.size - a.size || b.spoken - a.spoken)[0]?.thread;
}
