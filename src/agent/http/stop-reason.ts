import { isObject } from '../../util/json.ts';
import { valueAt } from '../path.ts';
import { OUTCOME_UNKNOWN } from '../reported-call.ts';
import { isGemini, isOllama, textIn } from './shapes.ts';
import { toolCallsIn } from './tool-calls.ts';

/** `tool`: the model asks its client to run one. `withheld`: its reply was filtered or malformed. */
type StopReason = 'answer' | 'tool' | 'withheld';

/** How a body, or the data of a stream's events, ends. A server may relay several model calls, so the last one counts. */
export function stopReasonOf(values: readonly unknown[]): StopReason | undefined {
  const last = values.findLast((value) => isObject(value) && reasonIn(value));
  return isObject(last) ? reasonIn(last) : undefined;
}

function reasonIn(value: Record<string, unknown>): StopReason | undefined {
  const { choices, delta, stop_reason, response, output, promptFeedback } = value;
  if (isGemini(value) || isOllama(value)) return reasonInWholePart(value);
  if (isObject(promptFeedback) && promptFeedback.blockReason) return 'withheld';
  const items = isObject(response) ? response.output : output;
  if (Array.isArray(items)) return items.at(-1)?.type === 'function_call' ? 'tool' : 'answer';

  const choice = Array.isArray(choices) ? choices.find((one) => !one?.index) : undefined;
  const stated = choice?.finish_reason ?? (isObject(delta) ? delta.stop_reason : stop_reason);
  if (stated) return stated === 'tool_calls' || stated === 'tool_use' ? 'tool' : 'answer';
  return textIn(choice?.delta) ? 'answer' : undefined;
}

/** Gemini and Ollama end a request for a tool as they end an answer, so only the call itself shows one. */
function reasonInWholePart(value: Record<string, unknown>): StopReason | undefined {
  const stated = valueAt(value, 'candidates.0.finishReason');
  if (stated && !/^(?:STOP|MAX_TOKENS|OTHER|CONTINUATION|FINISH_REASON_UNSPECIFIED)$/i.test(String(stated))) {
    return 'withheld';
  }
  const calls = toolCallsIn(value);
  if (calls.some((call) => valueAt(call, 'error') === OUTCOME_UNKNOWN)) return 'tool';
  return calls.length > 0 || textIn(value) ? 'answer' : undefined;
}
