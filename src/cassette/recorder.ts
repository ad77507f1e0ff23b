import { addReported } from '../record/reported-models.ts';
import { addUsage, type Role, type UsageByRole } from '../record/usage.ts';
import { REMOVED } from '../redact/secrets.ts';
import { digestText } from '../util/digest.ts';
import { Fault } from '../util/fault.ts';
import type { Json } from '../util/json.ts';
import type { Cassette } from './cassette.ts';
import type { ConversationMasks } from './conversation-masks.ts';
import { explainMasked, explainMiss, type Miss } from './miss.ts';
import type { Restored } from './placeholders.ts';
import { maskedValuesIn, maskRequest } from './placeholders.ts';
import type { CountsByKind, Recording, RecordingKind, Wanted } from './recording.ts';
import { UnknownValues } from './unknown-values.ts';
import type { UsageTracker } from './usage-tracker.ts';
import { LiveCall, type ModelMiddleware, type WithUsage } from './usage-tracker.ts';

export interface CassetteCall<Reply>
  extends Pick<Recording, 'kind' | 'setup' | 'code' | 'replicate' | 'turn' | 'call' | 'model'> {
  /** The rest of the key, after the `setup` from keys.ts. */
  request: string;
  /** For a tool: what its key holds besides `code` that the keys of 0.1.0 did not. */
  more?: string;
  /** For a repeated call: the `more` of the first. */
  repeats?: string;
  /** For a user's turn or a goal check in a replay: the `setup` under which 0.1.0 would have recorded it. */
  formerSetup?: string;
  /** A recording of 0.1.0 is passed over. */
  needsOwn?: boolean;
  /** For a tool: the files that it read, filled in by the live call. */
  reads?: Record<string, string>;
  /** Why a recording under this key is out of date, if it is. */
  whyStale?(recording: Recording): string | undefined;

  /** Lets a recording be passed over and made again. */
  accepts?(reply: Reply): boolean;
  /** Lets a live reply go unrecorded. */
  keeps?(reply: Reply): boolean;
  /** What a live call cost and who answered it, where that was counted elsewhere. */
  about?(): Pick<Recording, 'usage' | 'reported'> | undefined;
}

const LABELS = {
  user: "the user's turn",
  goal_check: 'the goal check',
  judge: 'a judge',
  tools: 'a tool call',
  agent: "a call to the agent's model",
};

/** Records and replays the calls of one conversation. */
export class Recorder {
  readonly masks: ConversationMasks;
  readonly unknownValues = new UnknownValues();
  readonly counts: CountsByKind = {};
  /** What the hits would have cost. */
  readonly saved: UsageByRole = {};
  /** What the replays cost when an earlier attempt at this conversation recorded them. */
  readonly paidEarlier: UsageByRole = {};
  /** The keys of the recordings that the conversation used, for pruning. */
  readonly keys = new Set<string>();
  readonly #cassette: Cassette;
  readonly #usageTracker: UsageTracker;
  readonly #middleware: ModelMiddleware | undefined;
  readonly #last: Partial<Record<RecordingKind, { key: string; heard: number }>> = {};
  /** Once the history has left the recordings, every later miss has the same cause. */
  #firstMiss: Miss | undefined;

  constructor(cassette: Cassette, masks: ConversationMasks, usageTracker: UsageTracker, middleware?: ModelMiddleware) {
    this.#cassette = cassette;
    this.masks = masks;
    this.#usageTracker = usageTracker;
    this.#middleware = middleware;
  }

  get callsNothing(): boolean {
    return this.#cassette.mode === 'replay';
  }

  /** For calls that are paid for like any other, but are part of no recording. */
  unrecorded(role: Role): WithUsage {
    return new LiveCall(role, this.#usageTracker, this.#middleware).withUsage;
  }

  findRecording(call: CassetteCall<never>): Recording | undefined {
    return this.#candidates(call, this.#buildKey(call)).at(-1);
  }

  /** Notes that something which always runs live depends on this write, so that later runs do not replay it. */
  markAsNeededLive(call: CassetteCall<never>): void {
    const key = this.#buildKey(call);
    const recording = this.#cassette.find(key);
    if (recording && !recording.needed_live) this.#cassette.add({ ...recording, needed_live: true });
  }

  async call<Reply>(
    call: CassetteCall<Reply>,
    live: (withUsage: WithUsage) => Promise<Reply>,
  ): Promise<{ reply: Reply; replayed: boolean }> {
    const { fault } = this.masks.masker;
    if (fault) throw fault;
    const { kind } = call;
    const key = this.#buildKey(call);
    const { pending } = this.#cassette;
    // If the call that we wait for fails, the next in line makes its own.
    while (pending.has(key)) await pending.get(key);

    const found = this.#usageTracker.branches.choose(key, this.#candidates(call, key));
    const whyStale = found && call.whyStale?.(found);
    const restored = found && !whyStale ? this.#restore(found, key) : undefined;
    if (found && restored?.unknown.length === 0 && (call.accepts?.(restored.reply as Reply) ?? true)) {
      this.#hit(found, restored.reply, { key, code: call.code });
      return { reply: restored.reply as Reply, replayed: true };
    }

    const wanted = this.#describe(call, key);
    const unknown = restored?.unknown[0];
    const miss: Miss = whyStale ? { counts: 'stale', why: whyStale } : this.#explain(wanted, unknown);
    this.#count(kind, key, miss.counts);
    if ((!found && this.#usageTracker.branches.abandon()) || this.callsNothing) {
      const at = call.turn === undefined ? '' : ` at turn ${call.turn}`;
      const message = `--replay has no ${found ? 'usable ' : ''}recording of ${LABELS[kind]}${at}. ${miss.why}`;
      throw new Fault(kind === 'tools' || kind === 'agent' ? 'infrastructure_error' : 'simulator_error', message, {
        errorCode: 'no_recording',
      });
    }
    const recording = this.#record(call, wanted, live, unknown ? found : undefined);
    // Other replicates do not wait for this reply: once it is masked, they could not use it either.
    if (!unknown) {
      const settle = (): void => void pending.delete(key);
      pending.set(key, recording.then(settle, settle));
    }
    const reply = await recording;
    if (kind !== 'tools') this.#usageTracker.paidFor.set(key, miss.counts);
    return { reply, replayed: false };
  }

  #buildKey(call: CassetteCall<never>): string {
    const { setup, request, code = '', more = '' } = call;
    const rest = code + more + this.masks.findExactDigests(`${setup} ${request}`);
    return rest ? digestText(`${buildShortKey(call)} ${rest}`) : buildShortKey(call);
  }

  #candidates(call: CassetteCall<never>, key: string): readonly Recording[] {
    const recordings = this.#cassette.all(key);
    if (recordings.length > 0 || call.needsOwn) return recordings;
    if (call.formerSetup) return this.#cassette.all(buildShortKey({ ...call, setup: call.formerSetup }));
    const first = call.repeats === undefined ? [] : this.#cassette.all(this.#buildKey({ ...call, more: call.repeats }));
    return first[0]?.former_key ? first : this.#cassette.all(buildShortKey(call));
  }

  #restore({ kind, reply, setup, key: storedKey }: Recording, key: string): Restored {
    // 0.1.0 removed secrets for good. That matters where someone acts on the reply, and not in a judge's reason.
    const isActedOn = kind !== 'judge' && kind !== 'goal_check';
    const mayBeOld = kind === 'user' || (kind === 'tools' && storedKey !== key);
    if (mayBeOld && JSON.stringify(reply).includes(REMOVED) && !this.masks.knows(REMOVED))
      return { reply, unknown: [REMOVED] };
    const restored = this.masks.restore({ reply, setup }, { keepsHidden: !isActedOn });
    if (restored.unknown.length === 0 || kind !== 'tools' || !this.callsNothing) return restored;
    return this.unknownValues.admit(restored) ? { ...restored, unknown: [] } : restored;
  }

  #hit(found: Recording, reply: Json, { key, code }: Pick<Recording, 'key' | 'code'>): void {
    const { kind, usage, reported } = found;
    const counts = this.#usageTracker.paidFor.get(key) ?? 'hits';
    if (usage) addUsage(counts === 'hits' ? this.saved : this.paidEarlier, kind as Role, usage);
    if (kind === 'tools') this.masks.onToolReply(reply, { isMaskedInKeys: found.key === key });
    else addReported(this.#usageTracker.reported, kind, reported);
    if (kind === 'tools' && this.callsNothing && (found.former_key || found.key !== key)) {
      this.unknownValues.noteFormerAnswer(found, this.masks.history);
    }
    // A recording of 0.1.0 gets the whole key, so that from now on a change of code or credential misses it.
    const isFormer = found.key !== key && !found.former_key;
    const isAdopted = isFormer && this.#cassette.mode === 'auto' && this.#cassette.all(found.key).length === 1;
    if (isAdopted) this.#cassette.add({ ...found, key, code, former_key: found.key });
    this.#count(kind, isAdopted ? key : found.key, counts);
  }

  #describe(call: CassetteCall<never>, key: string): Wanted {
    const { kind, replicate, turn, setup, model, code } = call;
    if (kind === 'tools') return { kind, replicate, call: this.masks.forDisplay(call.call ?? null), key, setup, code };
    if (kind === 'judge') return { kind, call: this.masks.forDisplay(call.call ?? null), model, key, setup };
    if (kind === 'agent') return { kind, replicate, turn, call: call.call, model, key, setup };
    const last = this.#last[kind];
    return { kind, replicate, turn, heard: this.masks.heard.slice(last?.heard), model, key, setup, after: last?.key };
  }

  #explain(wanted: Wanted, unknown?: string): Miss {
    if (unknown) return explainMasked(unknown);
    if (wanted.kind === 'tools' || wanted.kind === 'agent') return explainMiss(this.#cassette, wanted);
    if (this.#firstMiss) return this.#firstMiss;
    const miss = explainMiss(this.#cassette, wanted);
    if (wanted.kind === 'user') this.#firstMiss = miss;
    return miss;
  }

  #count(kind: RecordingKind, key: string, outcome: 'hits' | Miss['counts']): void {
    this.counts[kind] ??= { hits: 0, misses: 0, stale: 0 };
    this.counts[kind][outcome]++;
    this.keys.add(key);
    // The user's reply is the next message, and is stored as the reply already.
    this.#last[kind] = { key, heard: this.masks.heard.length + (kind === 'user' ? 1 : 0) };
  }

  /** `unusable` is a recording of this call that could not be put back. */
  async #record<Reply>(
    { keeps, reads, about }: CassetteCall<Reply>,
    wanted: Wanted,
    live: (withUsage: WithUsage) => Promise<Reply>,
    unusable?: Recording,
  ): Promise<Reply> {
    const role = wanted.kind as Role;
    const liveCall = new LiveCall(role, this.#usageTracker, this.#middleware);
    const reply = await live(liveCall.withUsage);
    const { kind, replicate, turn, model, key, setup, code, after } = wanted;
    const masked = this.masks.forStorage(reply as Json, wanted);
    // A reply that cannot be put back either would only change the file on every run, and one with less of it masked
    // would show a value that an earlier run knew to be private.
    const isNoBetter =
      kind === 'tools' &&
      unusable?.key === key &&
      (this.masks.restore({ reply: masked, setup }).unknown.length > 0 ||
        maskedValuesIn(masked).length < maskedValuesIn(unusable.reply).length);
    if (!isNoBetter && !liveCall.isAltered && (keeps?.(reply) ?? true)) {
      // The reply may have shown that something in the request is private.
      const asked = maskRequest(wanted, this.#cassette.privateValues);
      const files = reads && Object.keys(reads).length > 0 ? reads : undefined;
      const made = { reply: masked, model, reported: liveCall.reported, usage: liveCall.spent[role], ...about?.() };
      const recording = { kind, replicate, turn, ...asked, ...made, key, setup, code, reads: files, after };
      await this.#cassette.addWithOthers(recording);
    }
    if (kind === 'tools') this.masks.onToolReply(reply as Json, { isMaskedInKeys: true });
    return reply;
  }
}

/** The key as 0.1.0 made it, which is still the whole key of most calls to a model. */
function buildShortKey({ kind, setup, replicate, request }: CassetteCall<never>): string {
  return digestText(`${kind} ${setup} ${replicate} ${request}`);
}
