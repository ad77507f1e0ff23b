import { isObject } from '../../base/json.ts';
import { OUTCOME_UNKNOWN } from '../../conversation/reported-call.ts';
import { NOT_RUN } from '../../record/tool-failure.ts';
import { sinceUser } from './shapes.ts';

type Fields = Record<string, unknown>;

/** Where a response or a message keeps messages and parts. */
const CONTAINERS = ['messages', 'choices', 'candidates', 'message', 'output', 'content', 'parts'];
const OUTCOME_KEYS = ['result', 'output', 'error', 'errorText', 'status', 'state'];

/** Pairs the calls in a reply with their outcomes, which most protocols send apart. */
export class CallList {
  readonly #calls: { call: Fields; outcome?: Fields; ifNoOutcome?: string }[] = [];
  readonly #places = new Map<unknown, number>();

  /** `ifNoOutcome` is the call's error unless an outcome follows. Left out, the report alone says that the call ran. */
  add(id: unknown, call: Fields, ifNoOutcome?: string): void {
    const isWhole = OUTCOME_KEYS.some((key) => key in call);
    this.#places.set(id, this.#calls.push({ call, ifNoOutcome: isWhole ? undefined : ifNoOutcome }) - 1);
  }

  has(id: unknown): boolean {
    return this.#places.has(id);
  }

  appendArguments(id: unknown, piece: unknown): void {
    const call = this.#find(id)?.call;
    if (call && typeof piece === 'string' && piece) call.arguments = `${call.arguments ?? ''}${piece}`;
  }

  /** An outcome with no call here may be that of a call which waited for approval in an earlier turn. */
  settle(id: unknown, outcome: Fields): void {
    const entry = this.#find(id);
    if (entry) entry.outcome = outcome;
    else if (id !== undefined) this.add(id, { resumes: id, ...outcome });
  }

  /** In a reply that was cut short, a missing outcome does not show that a call never ran. `ifCutShort` is its error. */
  all(ifCutShort?: string): Fields[] {
    return this.#calls.map(({ call, outcome, ifNoOutcome }) => ({
      ...call,
      ...(outcome ?? (ifNoOutcome && { error: (ifNoOutcome === NOT_RUN && ifCutShort) || ifNoOutcome })),
    }));
  }

  /** Takes what a response, a message or a part holds, in the shapes of OpenAI, Anthropic, Gemini and the AI SDK. */
  read(value: unknown, ifNoOutcome = OUTCOME_UNKNOWN): void {
    if (Array.isArray(value)) for (const item of sinceUser(value)) this.read(item, ifNoOutcome);
    if (!isObject(value) || this.#readPart(value, ifNoOutcome)) return;
    for (const call of [value.tool_calls ?? value.toolCalls].flat()) {
      if (isObject(call)) this.add(call.id, call, ifNoOutcome);
    }
    // A thread shows every result that there was.
    for (const key of CONTAINERS) this.read(value[key], key === 'messages' ? NOT_RUN : ifNoOutcome);
  }

  #readPart(part: Fields, ifNoOutcome: string): boolean {
    const { type, id, call_id, toolCallId, name, toolName, input, content, output, functionCall, functionResponse } =
      part;
    if (part.tool_call_id !== undefined) {
      this.settle(part.tool_call_id, { result: content, status: part.status, is_error: part.is_error });
    } else if (type === 'tool_result' || type === 'mcp_tool_result') {
      this.settle(part.tool_use_id, { result: content, is_error: part.is_error });
    } else if (type === 'function_call_output') this.settle(call_id, { output });
    else if (type === 'tool-result') this.settle(toolCallId, outcomeOfAiSdk(output));
    else if (isObject(functionResponse))
      this.settle(functionResponse.id ?? functionResponse.name, { result: functionResponse.response });
    else if (isObject(functionCall)) this.add(functionCall.id ?? functionCall.name, functionCall, ifNoOutcome);
    else if (type === 'tool_use' || type === 'mcp_tool_use') this.add(id, { name, input }, ifNoOutcome);
    // Its own status says only that the model finished writing the call.
    else if (type === 'function_call') this.add(call_id, { name, arguments: part.arguments || undefined }, ifNoOutcome);
    else if (type === 'tool-call') this.add(toolCallId, { id: toolCallId, name: toolName, input }, NOT_RUN);
    else if (type === 'mcp_call') this.add(id, part);
    else if (type === 'mcp_approval_request') this.add(id, part, NOT_RUN);
    else if (typeof type === 'string' && /^tool-|^dynamic-tool$/.test(type) && 'state' in part) {
      this.add(toolCallId, { name: toolName ?? type.slice('tool-'.length), ...part });
    } else return false;
    return true;
  }

  #find(id: unknown): { call: Fields; outcome?: Fields } | undefined {
    return id === undefined ? undefined : this.#calls[this.#places.get(id) ?? -1];
  }
}

/** The AI SDK's messages wrap a tool's output as `{ type, value }`. */
function outcomeOfAiSdk(output: unknown): Fields {
  if (!isObject(output) || !('value' in output)) return { output };
  return { output: output.value, is_error: String(output.type).startsWith('error-') };
}

/** The calls that a response lists, or that its messages show. */
export function toolCallsIn(body: unknown): unknown[] {
  const listed = isObject(body) && (body.tool_calls ?? body.toolCalls);
  if (listed) return [listed].flat();
  const calls = new CallList();
  calls.read(body, Array.isArray(body) ? NOT_RUN : OUTCOME_UNKNOWN);
  return calls.all();
}
