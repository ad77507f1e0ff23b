import { digestText } from '../base/digest.ts';
import { messageOf } from '../base/errors.ts';
import { Fault } from '../base/fault.ts';
import { type Json, type JsonObject, toJson } from '../base/json.ts';
import type { Player } from '../cassette/player.ts';
import type { ToolEvent } from '../record/record.ts';
import { FixtureState } from './fixture-state.ts';
import { isInfrastructureError } from './infrastructure.ts';
import type { OutsideTool, Tool, ToolEnvironment } from './tool.ts';

export type ToolOutcome = Pick<ToolEvent, 'source' | 'result' | 'error' | 'changes'>;

/** A replayed write never reached the backend, so the backend cannot answer a new call that comes after it. */
export class NeedsLiveTools extends Fault {
  constructor() {
    super('infrastructure_error', 'A tool call had no recording after a write was replayed.');
  }
}

export interface WorldOptions {
  initialState: JsonObject;
  player: Player;
  /** What recorded results depend on besides the calls: the frozen clock and the scenario's context. */
  setup: Json;
  environment(): ToolEnvironment;
  allowLiveWrites: boolean;
  /** Pass over the recordings, after `NeedsLiveTools`. */
  liveTools: boolean;
}

/** Runs one conversation's tool calls: on its own state, from its cassette, or live. */
export class World {
  readonly #options: WorldOptions;
  readonly #state: FixtureState;
  #setup: string | undefined;
  /** The digest of the writes so far. */
  #writes = '';
  #replayedWrite = false;

  constructor(options: WorldOptions) {
    this.#options = options;
    this.#state = new FixtureState(options.initialState);
  }

  /** A tool's own failure is an outcome. Only a fault or an infrastructure error is thrown. */
  async run(name: string, tool: Tool, args: Json): Promise<ToolOutcome> {
    const { player, environment } = this.#options;
    const request = player.digestOf([name, args]) + this.#writes;
    if (!tool.readOnly) this.#writes = digestText(request);
    if ('apply' in tool) {
      const apply = (state: JsonObject): unknown => tool.apply(state, structuredClone(args), environment());
      return { source: 'fixture', ...(await outcomeOf(() => this.#state.change(apply))) };
    }
    if (tool.record === false) return { source: 'live', ...(await this.#callOutside(name, tool, args)) };

    this.#setup ??= player.digestOf(this.#options.setup);
    const { reply, replayed } = await player.play(
      { kind: 'tools', setup: this.#setup, request, call: { name, args }, accepts: () => !this.#options.liveTools },
      () => {
        if (this.#replayedWrite) throw new NeedsLiveTools();
        return this.#callOutside(name, tool, args);
      },
    );
    this.#replayedWrite ||= replayed && !tool.readOnly;
    return { source: replayed ? 'replayed' : 'recorded', ...reply };
  }

  #callOutside(name: string, tool: OutsideTool, args: Json): Promise<{ result: Json } | { error: string }> {
    if (!tool.readOnly && !this.#options.allowLiveWrites) {
      const message = `The tool ${name} reaches outside and may write. Mark it readOnly: true if it does not. If it writes to a test backend, set allow_live_writes: true in the project file.`;
      throw new Fault('infrastructure_error', message, { halts: 'bad_input' });
    }
    return outcomeOf(async () => ({
      result: toJson(await tool.call(structuredClone(args), this.#options.environment())),
    }));
  }
}

async function outcomeOf<T>(call: () => Promise<T>): Promise<T | { error: string }> {
  try {
    return await call();
  } catch (error) {
    if (isInfrastructureError(error)) throw error;
    return { error: messageOf(error) };
  }
}
