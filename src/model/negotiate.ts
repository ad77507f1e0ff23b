import type { Deadline } from '../util/async.ts';
import type { ModelConfig } from './config.ts';
import { CallFailure } from './failure.ts';
import { addTokens, type ModelReply, type ModelRequest, type TokenUsage } from './model.ts';
import type { ModelAttempt } from './retry.ts';

/** What Sparring sends of its own accord, with the words in which servers refuse each. */
const OPTIONS = {
  // Before the rest: "Use 'max_completion_tokens' for reasoning models".
  maxTokensField: /max_completion_tokens/,
  temperature: /temperature/i,
  seed: /\bseed\b/i,
  templateSwitch: /chat_template_kwargs/,
  reasoningSwitch: /reasoning|thinking/i,
  logprobs: /logprobs/i,
  schema: /response_format|schema/i,
};

type Option = keyof typeof OPTIONS;

export interface NegotiatedRequest extends ModelRequest {
  /** Which of Sparring's own choices this request may carry. */
  sends: Record<Option, boolean>;
}

export interface Provider {
  /** It knows which models take a switch for thinking, so none has to be seen to think first. */
  knowsModels: boolean;
  attempt(request: NegotiatedRequest, deadline: Deadline): Promise<{ reply: ModelReply; hasThought: boolean }>;
}

const THINKING_ALLOWANCE = 8_192;

/** Learns from a server's answers what it takes, and whether its model thinks. No model is known by its name. */
export function negotiate({ knowsModels, attempt }: Provider, config: ModelConfig): ModelAttempt {
  const isLeftAlone =
    config.thinking || /"(?:\w*thinking|reasoning)\w*":/.test(JSON.stringify(config.extra_body ?? {}));
  const refused = new Set<Option>();
  let turnsThinkingOff = !isLeftAlone && knowsModels;
  let allowance = isLeftAlone ? THINKING_ALLOWANCE : 0;

  function prepare(request: ModelRequest, suspected: readonly Option[]): NegotiatedRequest {
    const sends = {
      maxTokensField: !knowsModels,
      temperature: config.temperature === undefined && request.temperature !== undefined,
      seed: config.seed === undefined && request.seed !== undefined,
      templateSwitch: turnsThinkingOff && !knowsModels,
      reasoningSwitch: turnsThinkingOff,
      logprobs: request.logprobs === true,
      schema: request.schema !== undefined,
    };
    for (const option of [...refused, ...suspected]) sends[option] = false;
    return {
      ...request,
      temperature: sends.temperature ? request.temperature : undefined,
      seed: sends.seed ? request.seed : undefined,
      maxTokens: request.maxTokens && request.maxTokens + allowance,
      sends,
    };
  }

  return async (given, deadline) => {
    let wasted: TokenUsage | undefined;
    // A request that fails without them too, such as one that is too long, says nothing of these options.
    const suspected: Option[] = [];
    for (;;) {
      const before = { turnsThinkingOff, allowance };
      const request = prepare(given, suspected);
      try {
        const { reply, hasThought } = await attempt(request, deadline);
        for (const option of suspected) refused.add(option);
        const isSurprise = hasThought && before.allowance === 0;
        if (isSurprise && before.turnsThinkingOff) allowance = THINKING_ALLOWANCE;
        turnsThinkingOff ||= isSurprise;
        if (wasted) reply.usage = addTokens(wasted, reply.usage);
        if (!isSurprise || reply.finish !== 'length') return reply;
        wasted = reply.usage;
      } catch (error) {
        const option = error instanceof CallFailure && findRefused(error, request);
        if (!option) throw error;
        suspected.push(option);
      }
    }
  };
}

/** Servers refuse a schema or log-probabilities in many wordings, some of them with a 500. */
function findRefused({ kind, message }: CallFailure, { sends }: NegotiatedRequest): Option | undefined {
  const formats = (['logprobs', 'schema'] as const).filter((option) => sends[option]);
  const suspects = kind === 'rejected' ? (Object.keys(OPTIONS) as Option[]).filter((one) => sends[one]) : formats;
  return suspects.find((option) => OPTIONS[option].test(message)) ?? (kind === 'rejected' ? formats[0] : undefined);
}
