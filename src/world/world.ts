import { digestText } from '../base/digest.ts';
import { messageOf } from '../base/errors.ts';
import { Fault } from '../base/fault.ts';
import { type Json, type JsonObject, toBoundedJson } from '../base/json.ts';
import type { Player } from '../cassette/player.ts';
import { onAbort } from '../model/waiting.ts';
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
  /** A hook reads the backend, so every write has to reach it. */
  isObserved: boolean;
  replicate: number;
}

/** Runs one conversation's tool calls: on its own state, from its cassette, or live. */
export class World {
  readonly #options: WorldOptions;
  readonly #state: FixtureState;
  #setup: string | undefined;
  /** The digest of the writes so far. */
  #writes = '';
  /** Digests of what the recorded writes gave back, so that no recording follows a write from another world. */
  readonly #written: string[] = [];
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
      const apply = async (state: JsonObject): Promise<Json> =>
        resultOf(name, await tool.apply(state, structuredClone(args), environment()));
      return { source: 'fixture', ...(await outcomeOf(() => this.#state.change(apply))) };
    }
    if (tool.record === false) return { source: 'live', ...(await this.#callOutside(name, tool, args)) };

    const playing = this.#play(name, tool, args, request + this.#written.join(''));
    if (tool.readOnly) return playing;
    const place = this.#written.push('') - 1;
    const outcome = await playing;
    this.#written[place] = player.digestOf({ result: outcome.result ?? null, error: outcome.error ?? null });
    this.#replayedWrite ||= outcome.source === 'replayed';
    return outcome;
  }

  async #play(name: string, tool: OutsideTool, args: Json, request: string): Promise<ToolOutcome> {
    const { player, liveTools, isObserved, replicate } = this.#options;
    if (isObserved && !tool.readOnly) {
      if (!player.callsNothing) return { source: 'live', ...(await this.#callOutside(name, tool, args)) };
      const message = `--replay cannot replay ${name}: the observe hook would not see the write. Mark the tool record: false to run it live.`;
      throw new Fault('infrastructure_error', message);
    }
    this.#setup ??= player.digestOf(this.#options.setup);
    const shared = { kind: 'tools', setup: this.#setup, request, call: { name, args } } as const;
    // A conversation that started again has a world of its own, which must not replace the other replicates'.
    const own = { ...shared, replicate, accepts: () => !liveTools };
    const { reply, replayed } = await player.play(liveTools || player.has(own) ? own : shared, () => {
      if (this.#replayedWrite) throw new NeedsLiveTools();
      return this.#callOutside(name, tool, args);
    });
    return { source: replayed ? 'replayed' : 'recorded', ...reply };
  }

  #callOutside(name: string, tool: OutsideTool, args: Json): Promise<{ result: Json } | { error: string }> {
    if (!tool.readOnly && !this.#options.allowLiveWrites) {
      const message = `The tool ${name} reaches outside and may write. Mark it readOnly: true if it does not. If it writes to a test backend, set allow_live_writes: true in the project file.`;
      throw new Fault('infrastructure_error', message, { halts: 'bad_input' });
    }
    const environment = this.#options.environment();
    const { signal } = environment;
    // What a call says once it has been given up is not its answer, and other replicates may be waiting to make theirs.
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const ignoreAbort = onAbort(signal, () => reject(signal.reason));
      outcomeOf(async () => ({ result: resultOf(name, await tool.call(structuredClone(args), environment)) }))
        .then(resolve, reject)
        .finally(ignoreAbort);
    });
  }
}

/** The tool did its work, so a result that cannot be stored is no failure of the call or of the agent. */
function resultOf(name: string, value: unknown): Json {
  try {
    return toBoundedJson(value, `The result of ${name}`);
  } catch (cause) {
    throw new Fault('infrastructure_error', messageOf(cause), { cause });
  }
}

async function outcomeOf<T>(call: () => Promise<T>): Promise<T | { error: string }> {
  try {
    return await call();
  } catch (error) {
    if (error instanceof Fault || isInfrastructureError(error)) throw error;
    return { error: messageOf(error) };
  }
}
