import { MOST_TOOL_CALLS_PER_TURN, parsePartialAnswer, tooManyToolCalls } from '../agent/answer.ts';
import { NOT_FINISHED } from '../agent/reported-call.ts';
import type { Tool } from '../tools/tool.ts';
import { errorForAgent } from '../tools/tool-error.ts';
import type { World } from '../tools/world.ts';
import { toBoundedJson } from '../util/json.ts';
import type { Fate } from './status.ts';
import type { Transcript } from './transcript.ts';

/** Takes the agent's tool calls, and sees that each is in the record. */
export class ToolDesk {
  /** Calls under way. An answer is not recorded before they are. */
  readonly pending = new Set<Promise<unknown>>();
  readonly #world: World;
  readonly #transcript: Transcript;
  readonly #fate: Fate;
  #budget = { turn: 0, used: 0 };

  constructor(world: World, transcript: Transcript, fate: Fate) {
    this.#world = world;
    this.#transcript = transcript;
    this.#fate = fate;
  }

  async call(name: string, tool: Tool, givenArgs: unknown = {}): Promise<unknown> {
    const { turn } = this.#transcript;
    if (this.#budget.turn !== turn) this.#budget = { turn, used: 0 };
    if (++this.#budget.used > MOST_TOOL_CALLS_PER_TURN) this.#fate.fail(tooManyToolCalls());
    const source = 'apply' in tool ? 'fixture' : 'live';
    if (this.#fate.ending) {
      const error = `The conversation is over, so ${name} was not called.`;
      if (this.#fate.countsLateActs) {
        const { toolCalls } = parsePartialAnswer({ toolCalls: [{ name, args: givenArgs, readOnly: tool.readOnly }] });
        this.#transcript.addLate(toolCalls.map((call) => ({ ...call, turn, source, error })));
      }
      await this.#fate.lateCall();
      this.#fate.signal.throwIfAborted();
      throw new Error(error);
    }

    const args = toBoundedJson(givenArgs, `The input of ${name}`);
    const call = { type: 'tool', turn, name, args, ...(tool.readOnly && { read_only: true as const }) } as const;
    const complete = this.#transcript.reserve({ ...call, source, error: NOT_FINISHED });
    const running = this.#world.run(name, tool, args).then(({ thrown, ...outcome }) => {
      complete({ ...call, ...outcome });
      return { ...outcome, thrown };
    });
    this.pending.add(running);
    const { result, error, error_fields, thrown } = await running
      .catch((fault: unknown) => {
        this.#fate.failOurs(fault);
        throw fault;
      })
      .finally(() => this.pending.delete(running));
    // The same on a replay as on a live call, and a copy, so that the agent cannot change the record.
    if (error !== undefined) throw errorForAgent({ error, error_fields }, thrown);
    return structuredClone(result);
  }
}
