import { importBeside } from '../../config/module.ts';
import { NOT_RUN } from '../../record/no-result.ts';
import { valueAt } from '../../util/json-path.ts';
import { memo } from '../../util/memo.ts';
import { asFields, asList, type Fields } from '../../wire/fields.ts';
import { DOUBT, HIDES_CALLS } from '../call-doubts.ts';
import type { Method } from '../tool-kinds.ts';
import { CallWatcher } from './call-watcher.ts';
import { wrapSharedMethod } from './shared-method.ts';

interface Sdk {
  Agent: { prototype: object };
  getCurrentSpan(): { spanData: Fields; setError: Method } | null;
}

/** What the SDK knows of a call and keeps out of its result, which is then a text of the app's choice. */
interface Progress {
  startedAt?: number;
  wasBlocked?: boolean;
  threw?: boolean;
}

const progressByTurn = new WeakMap<CallWatcher, Map<unknown, Progress>>();
const watchedGuardrails = new WeakSet<object>();

/** Has the current watcher told of each call of any agent of the SDK. */
export async function watch(file: string): Promise<void> {
  const sdk = await importBeside<Sdk>('@openai/agents', file);
  wrapSharedMethod(Object.create(sdk.Agent.prototype), 'emit', (emit, ...event) => {
    const watcher = CallWatcher.current();
    if (watcher) watchEvent(sdk, watcher, event);
    return emit(...event);
  });
}

/** Only `agent.asTool` gives a tool that takes listeners. */
export function isSubAgent({ on }: Fields): boolean {
  return typeof on === 'function';
}

/** Agents and runners share `emit`. Where an agent's event has a tool as its subject, a runner repeats it with the agent. */
function watchEvent(sdk: Sdk, watcher: CallWatcher, [type, _context, given, ...rest]: unknown[]): void {
  const subject = asFields(given);
  const tools = type === 'agent_start' ? asList(subject.tools).map(asFields) : [];
  for (const guardrail of tools.flatMap(({ inputGuardrails }) => asList(inputGuardrails)))
    watchGuardrail(asFields(guardrail));
  // The provider makes a sub-agent's calls of such a tool, and no event tells of them.
  if (tools.some(({ name }) => name === 'hosted_mcp'))
    for (const call of watcher.running) Object.assign(call, { [HIDES_CALLS]: true });
  if ('handoffs' in subject) return;
  const { callId: id, arguments: input } = asFields(asFields(rest.at(-1)).toolCall);
  const { name, timeoutMs } = subject;
  if (type === 'agent_tool_start') {
    watcher.start({ id, name, input, readOnly: isSubAgent(subject) });
    watchSpan(sdk, Object.assign(progressOf(watcher, id), { startedAt: performance.now() }));
  } else if (type === 'agent_tool_end') {
    const { startedAt = Number.NaN, wasBlocked, threw } = progressOf(watcher, id);
    progressByTurn.get(watcher)?.delete(id);
    const call = watcher.running.findLast((one) => one.id === id);
    // A timer may fire a moment early.
    if (call && performance.now() - startedAt > Number(timeoutMs) - 2) {
      const doubt = `${name} reached its timeoutMs, so it is not known whether it went ahead. Raise that, or speed up its backend.`;
      Object.assign(call, { [DOUBT]: doubt });
    }
    const [result] = rest;
    watcher.end(
      id,
      wasBlocked ? { error: NOT_RUN } : threw ? { error: String(result) || 'The tool threw.' } : { result },
    );
  }
}

function progressOf(watcher: CallWatcher, id: unknown): Progress {
  return memo(
    memo(progressByTurn, watcher, () => new Map<unknown, Progress>()),
    id,
    () => ({}),
  );
}

/** The SDK tells only a tool's span that it threw, and does so even when tracing is off and the span is a dummy. */
function watchSpan(sdk: Sdk, progress: Progress): void {
  const span = sdk.getCurrentSpan();
  if (span?.spanData.type !== 'function') return;
  const setError = span.setError.bind(span);
  span.setError = (...error) => {
    progress.threw = true;
    return setError(...error);
  };
}

/** A call that a guardrail rejects has the same events as one that runs. */
function watchGuardrail(guardrail: Fields): void {
  if (watchedGuardrails.has(guardrail)) return;
  watchedGuardrails.add(guardrail);
  const run = (guardrail.run as Method).bind(guardrail);
  guardrail.run = async (data: unknown) => {
    const [verdict, watcher] = [await run(data), CallWatcher.current()];
    if (watcher && valueAt(verdict, 'behavior.type') === 'rejectContent')
      progressOf(watcher, valueAt(data, 'toolCall.callId')).wasBlocked = true;
    return verdict;
  };
}
