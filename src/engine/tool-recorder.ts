import { parsePartialAnswer, tooManyToolCalls } from '../agent/answer.ts';
import { MAX_TOOL_CALLS_PER_TURN } from '../agent/limits.ts';
import { NOT_FINISHED } from '../record/no-result.ts';
import { toolReplyResult } from '../tools/outside-call.ts';
import type { Tool, ToolCall, ToolOutcome } from '../tools/tool.ts';
import { errorForAgent } from '../tools/tool-error.ts';
import type { ToolRunner } from '../tools/tool-runner.ts';
import { withDeadline } from '../util/async.ts';
import { Fault } from '../util/fault.ts';
import { toBoundedJson } from '../util/json.ts';
import type { MiddlewareStack } from './middleware.ts';
import type { ConversationStatus } from './status.ts';
import type { Transcript } from './transcript.ts';
import { TimeLimitError } from './turn-timer.ts';

interface ToolRecorderOptions {
  toolRunner: ToolRunner;
  middleware: MiddlewareStack;
  transcript: Transcript;
  status: ConversationStatus;
  /** How long to wait for a call that the agent did not wait for. */
  seconds: number;
}

/** Takes the agent's tool calls, and sees that each is in the record. */
export class ToolRecorder {
  readonly #options: ToolRecorderOptions;
  /** Calls under way that `settle` has not waited for yet. */
  readonly #pending = new Set<Promise<unknown>>();
  #waitedFrom = 0;
  #thisTurn = { turn: 0, calls: 0 };

  constructor(options: ToolRecorderOptions) {
    this.#options = options;
  }

  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  async call(name: string, tool: Tool, givenArgs: unknown = {}, id?: string): Promise<unknown> {
    const { transcript, status } = this.#options;
    const { turn } = transcript;
    if (this.#thisTurn.turn !== turn) this.#thisTurn = { turn, calls: 0 };
    if (++this.#thisTurn.calls > MAX_TOOL_CALLS_PER_TURN) status.fail(tooManyToolCalls());
    const source = 'apply' in tool ? 'fixture' : 'live';
    if (status.ending) {
      const error = `The conversation is over, so ${name} was not called.`;
      if (status.countsLateActs) {
        const { toolCalls } = parsePartialAnswer({ toolCalls: [{ name, args: givenArgs, readOnly: tool.readOnly }] });
        transcript.addLate(toolCalls.map((call) => ({ ...call, turn, id, source, error })));
      }
      await status.lateCall();
      status.signal.throwIfAborted();
      throw new Error(error);
    }

    const args = toBoundedJson(givenArgs, `The input of ${name}`);
    const event = { type: 'tool', turn, by: 'agent', id, name, args, read_only: tool.readOnly || undefined } as const;
    const startedAt = performance.now();
    const complete = transcript.reserve({ ...event, source, ...NOT_FINISHED });
    const running = this.#run({ name, args, tool }).then(({ thrown, ...outcome }) => {
      const span_ms = outcome.source === 'replayed' ? undefined : transcript.spanSince(startedAt);
      complete({ ...event, ...outcome, source: outcome.source ?? 'fixture', span_ms });
      return { ...outcome, thrown };
    });
    this.#pending.add(running);
    const { result, error, error_fields, thrown } = await running
      .catch((fault: unknown) => {
        status.failOurs(fault);
        throw fault;
      })
      .finally(() => this.#pending.delete(running));
    // The same on a replay as on a live call, and a copy, so that the agent cannot change the record.
    if (error !== undefined) throw errorForAgent({ error, error_fields }, thrown);
    return structuredClone(result);
  }

  /** Waits for each running call once, for at most the time limit, so that it is recorded before the answer. */
  async settle(): Promise<void> {
    const { seconds, status } = this.#options;
    const calls = Promise.allSettled(this.#pending);
    this.#pending.clear();
    this.#waitedFrom = performance.now();
    await withDeadline(calls, { timeoutMs: seconds * 1000, signal: status.signal }, () => new Error()).catch(() => {});
  }

  /** A write that is unfinished at the end may still take effect, so neither a pass nor a failure would be certain. */
  unfinishedWriteFault(): Fault | undefined {
    const { transcript, seconds } = this.#options;
    const write = [...transcript.unfinished].find(({ read_only }) => !read_only);
    if (!write) return undefined;
    const message = `The agent answered without waiting for ${write.name}, which had not finished ${seconds} s later (system.timeout_seconds), so what it wrote is unknown. Mark the tool readOnly: true if it writes nothing.`;
    return new Fault('infrastructure_error', message, {
      cause: new TimeLimitError(message, this.#waitedFrom),
      errorCode: 'timeout',
    });
  }

  /** Gives the outcome with the name and arguments that reached the tool. */
  async #run(call: ToolCall): Promise<ToolOutcome & Pick<ToolCall, 'name' | 'args'>> {
    const { middleware, toolRunner } = this.#options;
    let { name, args } = call;
    let ran: ToolOutcome | undefined;
    const outcome = await middleware.tool(call, async (made) => {
      ({ name, args } = made);
      ran = await toolRunner.run(name, made.tool, args);
      return ran;
    });
    if (outcome === ran) return { name, args, ...outcome };
    // A middleware's own result has to be storable too, and the changes to the state were made whatever it says.
    const result = outcome.error === undefined ? toolReplyResult(name, outcome.result) : undefined;
    const thrown = outcome.error === ran?.error ? outcome.thrown : undefined;
    // Wrong values that a fault put in are not the agent's, so they are recorded with the fault.
    if (outcome.fault?.args) args = call.args;
    return { name, args, source: ran?.source, ...outcome, result, thrown, changes: ran?.changes };
  }
}
