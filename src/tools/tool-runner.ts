import { type ToolSetup, toolCallKey, toolSetupKey } from '../cassette/keys.ts';
import type { CassetteCall, Recorder } from '../cassette/recorder.ts';
import { untilAborted } from '../util/async.ts';
import { digestText } from '../util/digest.ts';
import { Fault } from '../util/fault.ts';
import type { Json, JsonObject } from '../util/json.ts';
import { errorChain } from './error-chain.ts';
import { FinishOrder } from './finish-order.ts';
import { FixtureState } from './fixture-state.ts';
import { isDeclaredOutage } from './infrastructure.ts';
import type { OutsideOutcome } from './outside-call.ts';
import { callOutside, returnedOutage, type ToolReply, thrownOutage, toolReplyResult } from './outside-call.ts';
import { SlowCalls } from './slow-calls.ts';
import type { FixtureTool, OutsideTool, Tool, ToolEnvironment, ToolOutcome } from './tool.ts';
import { describeThrown } from './tool-error.ts';

/**
 * Starts the conversation again, once, with live tools. A replayed write never reached the backend, so the backend
 * cannot answer a live call that comes after it. A first write whose failure was hidden gets its second attempt this way.
 */
export class NeedsLiveTools extends Fault {
  constructor() {
    super('infrastructure_error', 'A tool had to run live after a write was replayed.');
  }
}

/** `outlasted` counts the other recorded calls that finished while this one ran. */
type RecordedReply = ToolReply & { outlasted?: number };

/** The code that a tool's recordings are valid for. */
export interface ToolCode {
  digest: string;
  /** Makes a live call, and adds the files that its reply may depend on to `reads`. */
  watch<Reply>(reads: Record<string, string>, call: () => Promise<Reply>): Promise<Reply>;
  /** The first of a recording's files that has changed. */
  changedIn(reads: Record<string, string>): string | undefined;
  /** Whether a recording of 0.1.0, which names no code, may be replayed. */
  trustsFormer(): boolean;
}

export interface ToolRunnerOptions {
  initialState: JsonObject;
  recorder: Recorder;
  setup: ToolSetup;
  codeOf(name: string, tool: OutsideTool): ToolCode;
  environment(): ToolEnvironment;
  allowLiveWrites: boolean;
  /** Pass over the recordings, after `NeedsLiveTools`. */
  liveTools: boolean;
  /** A hook reads the backend, so every write has to reach it. */
  isObserved: boolean;
  replicate: number;
  /** Called when a cassette answers a call. */
  onReplay?(): void;
}

/** What the OpenAI Agents SDK gives in place of whatever a tool threw, which may have been an outage. */
const UNEXPLAINED_FAILURE = 'An error occurred while running the tool. Please try again.';

/** Runs one conversation's tool calls: on its own state, from its cassette, or live. */
export class ToolRunner {
  readonly slowCalls = new SlowCalls();
  readonly #options: ToolRunnerOptions;
  readonly #state: FixtureState;
  #setup: string | undefined;
  /** The digest of the writes so far, and of the credentials that it masks. */
  #writes = '';
  #exactWrites = '';
  /** Digests of what the writes gave back, so that a recording is replayed only after the same results. */
  readonly #written = { recorded: [] as string[], live: [] as string[] };
  readonly #recordedWrites: CassetteCall<ToolReply>[] = [];
  #replayedWrite: string | undefined;
  #sentWrites = 0;
  /** For each read: how often it was made, and after which messages last. */
  readonly #asked = new Map<string, { times: number; history: string }>();
  readonly #order = new FinishOrder();
  readonly #liveCalls: string[] = [];

  constructor(options: ToolRunnerOptions) {
    this.#options = options;
    this.#state = new FixtureState(options.initialState);
  }

  /** What was recorded on one visit's clock and context is not replayed in another's. */
  beginVisit(setup: ToolSetup): void {
    this.#writes = digestText(this.#writes + toolSetupKey(this.#options.recorder.masks, setup));
  }

  /** A tool's own failure is an outcome. Only a fault or an infrastructure error is thrown. */
  async run(name: string, tool: Tool, args: Json): Promise<ToolOutcome> {
    const { recorder, isObserved } = this.#options;
    const called = toolCallKey(recorder.masks, { name, args });
    const request = called + this.#writes;
    const exact = this.#exactWrites + recorder.masks.findExactDigests(called);
    if (!tool.readOnly) [this.#writes, this.#exactWrites] = [digestText(request), exact && digestText(exact)];
    if ('apply' in tool) return this.#apply(name, tool, args);
    if (tool.record === false) return this.#runLive(name, tool, args);
    if (isObserved && !tool.readOnly) {
      if (!recorder.callsNothing) return this.#runLive(name, tool, args);
      const message = `--replay cannot replay ${name}: the observe hook would not see the write. Mark the tool record: false to run it live.`;
      throw new Fault('infrastructure_error', message);
    }

    const call = this.#describeCall(name, tool, args, request, exact);
    if (tool.readOnly) return this.#runRecorded(name, tool, args, call);
    const neededLive = [call, { ...call, replicate: undefined }]
      .map((variant) => recorder.findRecording(variant))
      .find((recording) => recording?.needed_live);
    if (neededLive && !recorder.callsNothing) {
      recorder.keys.add(neededLive.key);
      return this.#runLive(name, tool, args);
    }
    this.#recordedWrites.push(call);
    const liveBefore = this.#liveCalls.length;
    const place = this.#written.recorded.push('') - 1;
    const outcome = await this.#runRecorded(name, tool, args, call);
    const { result = null, error = null } = outcome;
    this.#written.recorded[place] = recorder.masks.digest({ result, error });
    if (outcome.source === 'replayed') this.#replayedWrite ??= name;
    const alongside = this.#liveCalls[liveBefore];
    if (alongside !== undefined) this.#requireRealWrites(alongside);
    return outcome;
  }

  /** What a fixture throws is the tool's answer, whatever its status, unless it is an `InfrastructureError`. */
  async #apply(name: string, tool: FixtureTool, args: Json): Promise<ToolOutcome> {
    const apply = async (state: JsonObject): Promise<Json> =>
      toolReplyResult(name, await tool.apply(state, structuredClone(args), this.#options.environment()));
    try {
      return { source: 'fixture', ...(await this.#state.change(apply)) };
    } catch (thrown) {
      if (thrown instanceof Fault || isDeclaredOutage(thrown)) throw thrown;
      return { source: 'fixture', ...describeThrown(thrown), thrown };
    }
  }

  async #runLive(name: string, tool: OutsideTool, args: Json): Promise<ToolOutcome> {
    this.#liveCalls.push(name);
    this.#requireRealWrites(name);
    const place = tool.readOnly ? undefined : this.#written.live.push('') - 1;
    const { reply, thrown } = await this.#callOutside(name, tool, args);
    if (place !== undefined && 'result' in reply)
      this.#written.live[place] = this.#options.recorder.masks.digest(reply);
    return { source: 'live', ...reply, thrown };
  }

  /** For a call that will be live in every run. The writes before it have to reach the backend, now and next time. */
  #requireRealWrites(name: string): void {
    const { recorder } = this.#options;
    for (const write of this.#recordedWrites) recorder.markAsNeededLive(write);
    if (this.#replayedWrite === undefined) return;
    if (!recorder.callsNothing) throw new NeedsLiveTools();
    const message = `--replay replayed ${this.#replayedWrite}, so ${name}, which runs live, would not see that write. Run ${this.#replayedWrite} live too, or use --no-record.`;
    throw new Fault('infrastructure_error', message);
  }

  #describeCall(name: string, tool: OutsideTool, args: Json, request: string, exact: string): CassetteCall<ToolReply> {
    const { recorder, liveTools, replicate, codeOf } = this.#options;
    this.#setup ??= toolSetupKey(recorder.masks, this.#options.setup);
    const { digest: code, changedIn, trustsFormer } = codeOf(name, tool);
    const isKept = (reply: ToolReply): boolean => isLasting(reply, tool, args);
    const isAccepted = (reply: ToolReply): boolean => isKept(reply) && (recorder.callsNothing || !isUnexplained(reply));
    // An agent that polls needs each answer. A write is never repeated in this sense, since it changes the request.
    const { times: repeat = 0, history } = this.#asked.get(request + exact) ?? {};
    const isPoll = history === recorder.masks.history;
    if (tool.readOnly) this.#asked.set(request + exact, { times: repeat + 1, history: recorder.masks.history });
    const more = exact + this.#written.live.join('');
    const shared: CassetteCall<ToolReply> = {
      kind: 'tools',
      setup: this.#setup,
      request: request + this.#written.recorded.join(''),
      code,
      ...(repeat > 0 ? { more: `${more} repeat ${repeat}`, repeats: more } : { more }),
      // 0.1.0 kept one answer for all repeats. That cannot end a poll, but the user's later turns were recorded on it.
      needsOwn: isPoll && !recorder.callsNothing,
      reads: {},
      whyStale(recording) {
        if (!recording.code && !trustsFormer()) {
          return `0.1.0 recorded ${name}, and nothing shows that it had today's code. Run without --replay.`;
        }
        const file = recording.reads && changedIn(recording.reads);
        return file && `${file} has changed since ${name} was recorded. Run without --replay.`;
      },
      call: { name, args },
      accepts: isAccepted,
      keeps: isKept,
    };
    // A conversation that started again has its own backend state, so its recordings must not replace the other replicates'.
    const own = { ...shared, replicate, accepts: (reply: ToolReply) => !liveTools && isAccepted(reply) };
    return liveTools || recorder.findRecording(own) ? own : shared;
  }

  async #runRecorded(name: string, tool: OutsideTool, args: Json, call: CassetteCall<ToolReply>): Promise<ToolOutcome> {
    const { recorder, codeOf } = this.#options;
    const place = this.#order.start();
    const { reply: recorded, replayed } = await recorder.call<RecordedReply>(call, async () => {
      if (this.#replayedWrite === undefined) {
        const { reply } = await codeOf(name, tool).watch(call.reads ?? {}, () => this.#callOutside(name, tool, args));
        return place.outlasted() > 0 ? { ...reply, outlasted: place.outlasted() } : reply;
      }
      // A current recording that could not be used now will not be usable next time either.
      const recording = recorder.findRecording(call);
      if (recording && !call.whyStale?.(recording)) this.#requireRealWrites(name);
      throw new NeedsLiveTools();
    });
    if (replayed) this.#options.onReplay?.();
    const { outlasted = 0, ...reply } = recorded;
    await place.finish(outlasted);
    return { source: replayed ? 'replayed' : 'recorded', ...reply };
  }

  async #callOutside(name: string, tool: OutsideTool, args: Json): Promise<OutsideOutcome> {
    const { allowLiveWrites, liveTools, environment, recorder } = this.#options;
    if (!tool.readOnly && !allowLiveWrites) {
      const message = `The tool ${name} reaches outside and may write. Mark it readOnly: true if it does not. If it writes to a test backend, set allow_live_writes: true in the project file.`;
      throw new Fault('infrastructure_error', message, { halts: 'bad_input' });
    }
    const isFirstWrite = !tool.readOnly && ++this.#sentWrites === 1;
    const given = environment();
    // What a call says once it has been given up is not its answer, and other replicates may be waiting to make theirs.
    const send = (): Promise<OutsideOutcome> =>
      this.slowCalls.time(name, () => untilAborted(given.signal, () => callOutside(name, tool, args, given)));
    const called = await send();
    if (!('result' in called.reply) || called.reply.result !== UNEXPLAINED_FAILURE) return called;
    // Only a second attempt can tell a passing failure from a broken tool. A write may have half happened, so it is tried
    // again only in a new conversation, and only where that repeats no other write.
    if (tool.readOnly) return send();
    if (liveTools) return called;
    if (isFirstWrite && !recorder.callsNothing) throw new NeedsLiveTools();
    const message = `The OpenAI Agents SDK hid why ${name} failed, and the write cannot safely be tried again. Give the tool an errorFunction that returns "Error: " and the error's message.`;
    throw new Fault('infrastructure_error', message);
  }
}

/** A throw with no 4xx status may have been the backend's trouble or this machine's, so it is checked live if it can be. */
function isUnexplained(reply: ToolReply): boolean {
  return 'error' in reply && !errorChain(reply.error_fields).some(({ status }) => status !== undefined && status < 500);
}

/** False for what may have been a passing failure, which 0.1.0 recorded like any other reply. */
function isLasting(reply: ToolReply, tool: Tool, args: Json): boolean {
  if ('error' in reply) return !thrownOutage(Object.assign(new Error(reply.error), reply.error_fields), args);
  return reply.result !== UNEXPLAINED_FAILURE && returnedOutage(reply.result, tool, args) === undefined;
}
