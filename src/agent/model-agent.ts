import { usageIn } from '../cassette/usage-tracker.ts';
import { type ModelConfig, modelIdentity } from '../model/config.ts';
import { createModel } from '../model/create-model.ts';
import { ModelFault } from '../model/explain.ts';
import { type FailureKind, isMalformedToolCall } from '../model/failure.ts';
import { type Model, type ModelMessage, type ModelToolCall, RESENDS_AFTER_NO_TOKENS } from '../model/model.ts';
import { addQueueTime, queueTime } from '../net/queue-time.ts';
import { resultText } from '../record/messages.ts';
import { addTo, noUsage } from '../record/usage.ts';
import { AgentError, OutageError } from '../tools/infrastructure.ts';
import { backoffMs, sleep, withDeadline } from '../util/async.ts';
import { leaveBatch } from '../util/batcher.ts';
import { toolTimeoutFault } from '../util/fault.ts';
import { withoutReasoning } from '../util/reasoning.ts';
import { fillKnown } from '../util/template.ts';
import type { AdapterContext, AgentAdapter, HistoryEvent, SessionStart } from './adapter.ts';
import type { Answer } from './answer.ts';
import { placeholderValue, toText } from './placeholders.ts';
import { callForModel, GREETING_CUE } from './session.ts';

/** Only these, because prompts are full of other braces. */
const PLACEHOLDER = /^(?:now|(?:context|options)(?:\.[^.]+)*)$/;
/** The failures that the agent's own request brings about. */
const CAUSED_BY_REQUEST: readonly FailureKind[] = ['overflow', 'filtered', 'rejected', 'too_large'];

/** A model with a system prompt, in a loop over the project's tools. */
export function modelAdapter(
  config: ModelConfig,
  { prompt, maxSteps, timeout, speaksFirst, onWarning, root }: AdapterContext & { prompt: string; maxSteps: number },
): AgentAdapter {
  const timeout_seconds = timeout.isStated ? timeout.seconds : undefined;
  // The agent is tested as it would be deployed, so its thinking is left alone.
  const model = withResends(createModel({ thinking: true, timeout_seconds, ...config }, { onWarning, root }));
  const identity = modelIdentity(config);
  return {
    async open(start, host) {
      const tools = start.tools.map(({ readOnly: _readOnly, ...offer }) => offer);
      const greets = speaksFirst && start.history.length === 0;
      const messages: ModelMessage[] = [
        { role: 'system', content: fillPrompt(prompt, start) },
        ...(greets || start.history[0]?.turn === 0 ? [{ role: 'user', content: GREETING_CUE } as const] : []),
        ...start.history.flatMap(toModelMessages),
      ];

      async function runTool({ id, name, args }: ModelToolCall): Promise<ModelMessage> {
        const { text } = await withDeadline(
          callForModel(host, name, args, id),
          { timeoutMs: timeout.seconds * 1000, signal: host.signal },
          () => toolTimeoutFault(name, timeout.seconds),
        );
        return { role: 'tool', content: text, callId: id, name };
      }

      async function answer(): Promise<Answer> {
        const usage = noUsage();
        // A model that ends in silence has often answered beside its last tool call.
        let text = '';
        for (let step = 0; step < maxSteps; step++) {
          const reply = await host.callModel(
            model,
            { messages: [...messages], ...(tools.length > 0 && { tools }) },
            identity,
          );
          if (!reply.replayed) addTo(usage, usageIn(reply));
          text = withoutReasoning(reply.text).trim().toWellFormed() || text;
          if (reply.toolCalls.length === 0) {
            messages.push(assistantMessage(text));
            return { text, usage };
          }
          messages.push({ role: 'assistant', content: reply.text, toolCalls: reply.toolCalls });
          await leaveBatch();
          for (const call of reply.toolCalls) messages.push(await runTool(call));
        }
        throw new Error(
          `The model was still calling tools after ${maxSteps} steps of one turn (system.model.max_steps).`,
        );
      }

      return {
        greeting: greets ? await answer() : undefined,
        send(content) {
          messages.push({ role: 'user', content });
          return answer();
        },
      };
    },
  };
}

function fillPrompt(prompt: string, start: SessionStart): string {
  return fillKnown(prompt, (name) => (PLACEHOLDER.test(name) ? toText(placeholderValue(start, name)) : undefined));
}

/** Some providers refuse an empty message. */
function assistantMessage(text: string): ModelMessage {
  return { role: 'assistant', content: text || '…' };
}

function toModelMessages(event: HistoryEvent, index: number): ModelMessage[] {
  if (event.type !== 'tool')
    return [event.type === 'user' ? { role: 'user', content: event.text } : assistantMessage(event.text)];
  const { name, args } = event;
  const id = `call_${index}`;
  return [
    { role: 'assistant', content: '', toolCalls: [{ id, name, args }] },
    { role: 'tool', content: resultText(event), callId: id, name },
  ];
}

/** A failure of the agent's own model is the agent's only where its request was the cause. */
function attribute(error: unknown): never {
  if (!(error instanceof ModelFault)) throw error;
  const isAgents = CAUSED_BY_REQUEST.includes(error.kind) || isMalformedToolCall(error.message);
  throw isAgents && error.halts !== 'bad_input' ? new AgentError(error.message) : error;
}

/** A model that chooses to say nothing still spends a token on stopping, so a reply of none is the server's failure. */
function withResends(model: Model): Model {
  return async (request, signal) => {
    for (let attempts = 1; ; attempts++) {
      const [sentAt, queuedBefore] = [performance.now(), signal ? queueTime(signal) : 0];
      const reply = await model(request, signal).catch(attribute);
      const { text, toolCalls, finish, usage } = reply;
      if (text !== '' || toolCalls.length > 0 || finish !== 'stop' || usage.outputTokens !== 0) return reply;
      if (attempts > RESENDS_AFTER_NO_TOKENS) {
        throw new OutageError('refused', `The agent's model sent a reply of no tokens ${attempts} times in a row.`);
      }
      await sleep(backoffMs(attempts, { firstMs: 5 }), signal);
      if (signal) addQueueTime(signal, performance.now() - sentAt - (queueTime(signal) - queuedBefore));
    }
  };
}
