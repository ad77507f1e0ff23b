import { NOT_RUN } from '../../record/tool-failure.ts';
import { isObject } from '../../util/json.ts';
import { MAX_TOOL_CALLS_PER_TURN } from '../answer.ts';
import { valueAt } from '../path.ts';
import { OUTCOME_UNKNOWN } from '../reported-call.ts';
import { sinceUser } from './shapes.ts';

type Fields = Record<string, unknown>;

/** Where a response or a message keeps messages and parts. */
const CONTAINERS = ['messages', 'choices', 'candidates', 'message', 'output', 'content', 'parts'];
const OUTCOME_KEYS = ['result', 'output', 'error', 'errorText', 'status', 'state'];

interface Entry {
  call: Fields;
  outcome?: Fields;
  ifNoOutcome?: string;
}

/** Pairs the calls in a reply with their outcomes, which most protocols send apart. */
export class CallList {
  readonly #calls: Entry[] = [];
  /** A protocol that has no ids gives the tool's name, which several calls may share. */
  readonly #byId = new Map<unknown, Entry[]>();

  get size(): number {
    return this.#calls.length;
  }

  /** `ifNoOutcome` is the call's error unless an outcome follows. Left out, the report alone says that the call ran. */
  add(id: unknown, call: Fields, ifNoOutcome?: string): void {
    const isWhole = OUTCOME_KEYS.some((key) => key in call);
    const entry = { call, ifNoOutcome: isWhole ? undefined : ifNoOutcome };
    this.#calls.push(entry);
    if (this.has(id)) this.#byId.get(id)?.push(entry);
    else if (id !== undefined) this.#byId.set(id, [entry]);
  }

  has(id: unknown): boolean {
    return this.#byId.has(id);
  }

  appendArguments(id: unknown, piece: unknown): void {
    const call = this.#byId.get(id)?.at(-1)?.call;
    if (call && typeof piece === 'string' && piece) call.arguments = `${call.arguments ?? ''}${piece}`;
  }

  /** An outcome with no call here may be that of a call which waited for approval in an earlier turn. */
  settle(id: unknown, outcome: Fields): void {
    // A reply with more calls is refused later, and must not be slow to read before that.
    const entries = this.#byId.get(id)?.slice(-MAX_TOOL_CALLS_PER_TURN) ?? [];
    const entry =
      entries.find(({ call, outcome }) => !(outcome ?? call.result ?? call.output ?? call.error)) ?? entries.at(-1);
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

  /** Takes what a response, a message or a part holds, in the shapes of OpenAI, Anthropic, Gemini, Ollama and the AI SDK. */
  read(value: unknown, ifNoOutcome = OUTCOME_UNKNOWN): void {
    if (Array.isArray(value)) for (const item of sinceUser(value)) this.read(item, ifNoOutcome);
    if (!isObject(value) || this.#readPart(value, ifNoOutcome)) return;
    for (const call of [value.tool_calls ?? value.toolCalls].flat()) {
      if (isObject(call)) this.add(call.id ?? valueAt(call, 'function.name'), call, ifNoOutcome);
    }
    // A thread shows every result that there was.
    for (const key of CONTAINERS) this.read(value[key], key === 'messages' ? NOT_RUN : ifNoOutcome);
  }

  #readPart(part: Fields, ifNoOutcome: string): boolean {
    const { type, id, call_id, toolCallId, name, toolName, input, content, output, functionCall, functionResponse } =
      part;
    // Ollama names the tool in place of the call. Python servers send a null id with every other message.
    const answered = part.tool_call_id ?? (part.role === 'tool' ? part.tool_name : undefined);
    if (answered !== undefined && answered !== null) {
      this.settle(answered, { result: content, status: part.status, is_error: part.is_error });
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
