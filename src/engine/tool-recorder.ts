import { MAX_TOOL_CALLS_PER_TURN, parsePartialAnswer, tooManyToolCalls } from '../agent/answer.ts';
import { NOT_FINISHED } from '../agent/reported-call.ts';
import type { Tool } from '../tools/tool.ts';
import { errorForAgent } from '../tools/tool-error.ts';
import type { ToolRunner } from '../tools/world.ts';
import { toBoundedJson } from '../util/json.ts';
import type { ConversationStatus } from './status.ts';
import type { Transcript } from './transcript.ts';

/** Takes the agent's tool calls, and sees that each is in the record. */
export class ToolRecorder {
  /** Calls under way. An answer is not recorded before they are. */
  readonly pending = new Set<Promise<unknown>>();
  readonly #toolRunner: ToolRunner;
  readonly #transcript: Transcript;
  readonly #status: ConversationStatus;
  #budget = { turn: 0, used: 0 };

  constructor(toolRunner: ToolRunner, transcript: Transcript, status: ConversationStatus) {
    this.#toolRunner = toolRunner;
    this.#transcript = transcript;
    this.#status = status;
  }

  async call(name: string, tool: Tool, givenArgs: unknown = {}): Promise<unknown> {
    const { turn } = this.#transcript;
    if (this.#budget.turn !== turn) this.#budget = { turn, used: 0 };
    if (++this.#budget.used > MAX_TOOL_CALLS_PER_TURN) this.#status.fail(tooManyToolCalls());
    const source = 'apply' in tool ? 'fixture' : 'live';
    if (this.#status.ending) {
      const error = `The conversation is over, so ${name} was not called.`;
      if (this.#status.countsLateActs) {
        const { toolCalls } = parsePartialAnswer({ toolCalls: [{ name, args: givenArgs, readOnly: tool.readOnly }] });
        this.#transcript.addLate(toolCalls.map((call) => ({ ...call, turn, source, error })));
      }
      await this.#status.lateCall();
      this.#status.signal.throwIfAborted();
      throw new Error(error);
    }

    const args = toBoundedJson(givenArgs, `The input of ${name}`);
    const call = { type: 'tool', turn, name, args, ...(tool.readOnly && { read_only: true as const }) } as const;
    const complete = this.#transcript.reserve({ ...call, source, error: NOT_FINISHED });
    const running = this.#toolRunner.run(name, tool, args).then(({ thrown, ...outcome }) => {
      complete({ ...call, ...outcome });
      return { ...outcome, thrown };
    });
    this.pending.add(running);
    const { result, error, error_fields, thrown } = await running
      .catch((fault: unknown) => {
        this.#status.failOurs(fault);
        throw fault;
      })
      .finally(() => this.pending.delete(running));
    // The same on a replay as on a live call, and a copy, so that the agent cannot change the record.
    if (error !== undefined) throw errorForAgent({ error, error_fields }, thrown);
    return structuredClone(result);
  }
}
