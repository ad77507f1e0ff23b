import { modelProblems } from '../model/config.ts';
import { createModel } from '../model/create-model.ts';
import { ModelFault } from '../model/explain.ts';
import { type FailureKind, isMalformedToolCall } from '../model/failure.ts';
import {
  type Model,
  type ModelMessage,
  type ModelReply,
  type ModelToolCall,
  RESENDS_AFTER_NO_TOKENS,
} from '../model/model.ts';
import { type Message, resultText } from '../record/messages.ts';
import type { ToolEvent } from '../record/record.ts';
import { AgentError, OutageError } from '../tools/infrastructure.ts';
import { sleep, watch } from '../util/async.ts';
import { InputError } from '../util/errors.ts';
import { withoutReasoning } from '../util/reasoning.ts';
import { type Agent, runTurns, type System } from './agent.ts';
import type { Answer } from './answer.ts';
import { type Case, withCase } from './case.ts';
import { codeTimeoutSeconds, type ModelAgentConfig, type SystemConfig } from './config.ts';
import type { AgentContext } from './load.ts';
import { fillPrompt, readSystemPrompt } from './system-prompt.ts';
import { callForModel, offersOf, type ToolOffer } from './tool-menu.ts';

const DEFAULT_MAX_STEPS = 30;
/** Chat APIs answer only to a user's message. */
const GREETING_CUE: ModelMessage = { role: 'user', content: '(The user has opened the chat. Greet them.)' };

/** The failures that the agent's own request brings about. */
const CAUSED_BY_REQUEST: readonly FailureKind[] = ['overflow', 'filtered', 'rejected', 'too_large'];
const FIRST_RESEND_MS = 5;

interface Loop {
  model: Model;
  prompt: string;
  tools: ToolOffer[];
  maxSteps: number;
  toolSeconds: number;
}

/** A model with a system prompt and the project's tools. */
export function modelSystem(
  settings: ModelAgentConfig,
  config: SystemConfig,
  { root, tools, onWarning }: AgentContext,
): System {
  const problems = modelProblems(settings, process.env);
  if (problems.length > 0) throw new InputError(problems.map((found) => ({ ...found, field: `model.${found.field}` })));
  const prompt = readSystemPrompt(settings, root);
  // The agent is tested as it would be deployed, so its thinking is left alone.
  const model = asAgents(
    withResends(createModel({ thinking: true, timeout_seconds: config.timeout_seconds, ...settings }, { onWarning })),
  );
  const limits = { maxSteps: settings.max_steps ?? DEFAULT_MAX_STEPS, toolSeconds: codeTimeoutSeconds(config) };
  return {
    talk(current) {
      const loop = { model, prompt: fillPrompt(prompt, current), tools: offersOf(current, tools), ...limits };
      return runTurns(current, toolLoop(loop, current), { speaksFirst: config.speaks_first });
    },
  };
}

/** A failure of the agent's own model is the agent's only where its request was the cause. */
function asAgents(model: Model): Model {
  return (request, signal) =>
    // Outside the case, so that a patched Date never reaches the retries.
    withCase(undefined, () => model(request, signal)).catch((error: unknown) => {
      if (!(error instanceof ModelFault)) throw error;
      const isAgents = CAUSED_BY_REQUEST.includes(error.kind) || isMalformedToolCall(error.message);
      throw isAgents && error.halts !== 'bad_input' ? new AgentError(error.message) : error;
    });
}

/** A model that chooses to say nothing still spends a token on stopping, so a reply of none is the server's failure. */
function withResends(model: Model): Model {
  return async (request, signal) => {
    for (let resends = 0; ; resends++) {
      const reply = await model(request, signal);
      if (!hasNoTokens(reply)) return reply;
      if (resends === RESENDS_AFTER_NO_TOKENS) {
        throw new OutageError('refused', `The agent's model sent a reply of no tokens ${resends + 1} times in a row.`);
      }
      await sleep(FIRST_RESEND_MS * 2 ** resends, signal);
    }
  };
}

function hasNoTokens({ text, toolCalls, finish, usage }: ModelReply): boolean {
  return text === '' && toolCalls.length === 0 && finish === 'stop' && usage.outputTokens === 0;
}

function toolLoop({ model, prompt, tools, maxSteps, toolSeconds }: Loop, current: Case): Agent {
  /** The calls and results that led to each answer so far. */
  const traffic = (current.restoredCalls ?? []).map(restoredTraffic);
  return async ({ messages: visible, signal }): Promise<Answer> => {
    const history: ModelMessage[] = [{ role: 'system', content: prompt }, ...historyOf(visible, traffic)];
    const steps: ModelMessage[] = [];
    const usage = { calls: 0, inputTokens: 0, outputTokens: 0 };
    while (usage.calls < maxSteps) {
      const reply = await model({ messages: [...history, ...steps], ...(tools.length > 0 && { tools }) }, signal);
      current.onModelReply?.(reply);
      usage.calls++;
      usage.inputTokens += reply.usage.inputTokens;
      usage.outputTokens += reply.usage.outputTokens;
      if (reply.toolCalls.length === 0) {
        traffic.push(steps);
        const aside = steps.findLast(({ role, content }) => role === 'assistant' && spoken(content));
        return { text: spoken(reply.text) || spoken(aside?.content ?? ''), usage };
      }
      steps.push({ role: 'assistant', content: reply.text, toolCalls: reply.toolCalls });
      for (const call of reply.toolCalls) steps.push(await resultOf(call, current, toolSeconds));
    }
    throw new Error(`The model was still calling tools after ${maxSteps} steps of one turn (system.model.max_steps).`);
  };
}

function restoredTraffic(calls: readonly ToolEvent[], answer: number): ModelMessage[] {
  return calls.flatMap((call, index): ModelMessage[] => {
    const { name, args } = call;
    const id = `call_${answer}_${index}`;
    return [
      { role: 'assistant', content: '', toolCalls: [{ id, name, args }] },
      { role: 'tool', content: resultText(call), callId: id, name },
    ];
  });
}

/** Matched from the end, because the visible text may start with turns that were not this loop's, or may lack some. */
function historyOf(visible: readonly Message[], traffic: readonly ModelMessage[][]): ModelMessage[] {
  let answer = traffic.length - visible.filter(({ role }) => role === 'assistant').length;
  const history = visible.flatMap((message): ModelMessage[] => {
    if (message.role === 'user') return [message];
    // Some providers refuse an empty message.
    return [...(traffic[answer++] ?? []), { role: 'assistant', content: message.content || '…' }];
  });
  return visible[0]?.role === 'user' ? history : [GREETING_CUE, ...history];
}

function spoken(text: string): string {
  return withoutReasoning(text).trim();
}

function resultOf({ id, name, args }: ModelToolCall, current: Case, seconds: number): Promise<ModelMessage> {
  return new Promise((resolve, reject) => {
    const tooSlow = (): Error => new Error(`${name} did not finish within ${seconds} s (system.timeout_seconds).`);
    callForModel(current, name, args)
      .then(({ text }) => resolve({ role: 'tool', content: text, callId: id, name }), reject)
      .finally(watch({ timeoutMs: seconds * 1000, signal: current.signal }, tooSlow, reject));
  });
}
