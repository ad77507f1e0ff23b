import { digest, digestText } from '../base/digest.ts';
import { Fault } from '../base/fault.ts';
import type { Json } from '../base/json.ts';
import type { Model } from '../model/model.ts';
import type { RecordEvent } from '../record/record.ts';
import { addUsage, type Role, type Usage, type UsageByRole } from '../record/usage.ts';
import type { Bill } from './bill.ts';
import type { Cassette } from './cassette.ts';
import { Masker, type MaskSettings } from './masker.ts';
import { explainMiss, type Miss } from './miss.ts';
import { type CountsByKind, type Heard, noCounts, type Recording, type RecordingKind } from './recording.ts';

export interface Call<Reply> {
  kind: RecordingKind;
  /** From `Player.digestOf`. */
  setup: string;
  /** The rest of the key. */
  request: string;
  replicate?: number;
  turn?: number;
  call?: Json;
  model?: string;
  /** Lets a recording be passed over and made again. */
  accepts?(reply: Reply): boolean;
}

/** Wraps a model so that its calls are counted toward the recording and the conversation. */
export type Meter = (model: Model) => Model;

const LABELS = { user: "the user's turn", goal_check: 'the goal check', judge: 'a judge', tools: 'a tool call' };

/** Records and replays the calls of one conversation. */
export class Player {
  readonly masker: Masker;
  readonly counts: CountsByKind = {};
  /** What the hits would have cost. */
  readonly saved: UsageByRole = {};
  /** The keys of the recordings that the conversation used, for pruning. */
  readonly keys = new Set<string>();
  /** The digest of the visible history, with volatile values masked. */
  history = '';
  readonly #cassette: Cassette;
  readonly #bill: Bill;
  readonly #heard: Heard[] = [];
  readonly #last: Partial<Record<RecordingKind, { key: string; heard: number }>> = {};
  /** Once the history has left the recordings, every later miss has the same cause. */
  #departure: Miss | undefined;

  constructor(cassette: Cassette, settings: MaskSettings, bill: Bill) {
    this.#cassette = cassette;
    this.#bill = bill;
    // Unlike a token, a password can be right or wrong, and the user may have to say it again on replay.
    this.masker = new Masker({ ...settings, personalFields: new Set([...settings.personalFields, 'password']) });
  }

  get callsNothing(): boolean {
    return this.#cassette.mode === 'replay';
  }

  /** To be told of every event, once it is complete. */
  notice(event: RecordEvent): void {
    if (event.type === 'tool') this.masker.learn([event.args, event.result ?? null]);
    if (event.type !== 'user' && event.type !== 'agent') return;
    this.masker.learn(event.text);
    const text = this.masker.maskText(event.text);
    this.history = digestText(this.history + event.type + text);
    this.#heard.push([event.type, text]);
  }

  /** A list starts with a version, a name or the clock. That is never masked, whatever volatile pattern it fits. */
  digestOf(value: Json): string {
    const varying = Array.isArray(value) ? value.slice(1) : value;
    this.masker.learn(varying);
    const masked = this.masker.mask(varying);
    return digest(Array.isArray(value) ? value.slice(0, 1).concat(masked) : masked);
  }

  has(call: Call<unknown>): boolean {
    return this.#cassette.find(keyOf(call)) !== undefined;
  }

  async play<Reply>(
    call: Call<Reply>,
    live: (meter: Meter) => Promise<Reply>,
  ): Promise<{ reply: Reply; replayed: boolean }> {
    const { kind } = call;
    const key = keyOf(call);
    const { pending } = this.#cassette;
    // If the call that we wait for fails, the next in line makes its own.
    while (pending.has(key)) await pending.get(key);

    const found = this.#cassette.find(key);
    const stored = found && (this.masker.unmask(found.reply) as Reply);
    if (found && (call.accepts?.(stored as Reply) ?? true)) {
      const counts = this.#bill.paidFor.get(key) ?? 'hits';
      if (found.usage && counts === 'hits') addUsage(this.saved, kind as Role, found.usage);
      this.#count(kind, key, counts);
      return { reply: stored as Reply, replayed: true };
    }

    const wanted = this.#describe(call, key);
    const miss = this.#explain(wanted);
    this.#count(kind, key, miss.counts);
    if (this.callsNothing) {
      const at = call.turn === undefined ? '' : ` at turn ${call.turn}`;
      const message = `--replay has no recording of ${LABELS[kind]}${at}. ${miss.why}`;
      throw new Fault(kind === 'tools' ? 'infrastructure_error' : 'simulator_error', message);
    }
    const recording = this.#record(wanted, live);
    const settle = (): void => void pending.delete(key);
    pending.set(key, recording.then(settle, settle));
    const reply = await recording;
    if (kind !== 'tools') this.#bill.paidFor.set(key, miss.counts);
    return { reply, replayed: false };
  }

  #describe<Reply>(call: Call<Reply>, key: string): Omit<Recording, 'reply'> {
    const { kind, replicate, turn, setup, model } = call;
    if (kind === 'tools') return { kind, replicate, call: this.masker.mask(call.call ?? null), key, setup };
    if (kind === 'judge') return { kind, call: this.masker.mask(call.call ?? null), model, key, setup };
    const last = this.#last[kind];
    return { kind, replicate, turn, heard: this.#heard.slice(last?.heard), model, key, setup, after: last?.key };
  }

  #explain(wanted: Omit<Recording, 'reply'>): Miss {
    if (wanted.kind === 'tools') return explainMiss(this.#cassette, wanted);
    if (this.#departure) return this.#departure;
    const miss = explainMiss(this.#cassette, wanted);
    if (wanted.kind === 'user') this.#departure = miss;
    return miss;
  }

  #count(kind: RecordingKind, key: string, outcome: 'hits' | Miss['counts']): void {
    this.counts[kind] ??= noCounts();
    this.counts[kind][outcome]++;
    this.keys.add(key);
    // The user's reply is the next message, and is stored as the reply already.
    this.#last[kind] = { key, heard: this.#heard.length + (kind === 'user' ? 1 : 0) };
  }

  async #record<Reply>(wanted: Omit<Recording, 'reply'>, live: (meter: Meter) => Promise<Reply>): Promise<Reply> {
    const role = wanted.kind as Role;
    const spent: UsageByRole = {};
    const reply = await live((model) => async (request, signal) => {
      const answer = await model(request, signal);
      const usage: Usage = {
        calls: 1,
        input_tokens: answer.usage.inputTokens,
        output_tokens: answer.usage.outputTokens,
      };
      addUsage(spent, role, usage);
      this.#bill.add(role, usage);
      return answer;
    });
    this.masker.learnPersonal(reply as Json);
    const { kind, replicate, turn, heard, call, model, key, setup, after } = wanted;
    const masked = this.masker.mask(reply as Json);
    const usage = spent[role];
    this.#cassette.add({ kind, replicate, turn, heard, call, reply: masked, model, usage, key, setup, after });
    return reply;
  }
}

function keyOf({ kind, setup, replicate, request }: Omit<Call<unknown>, 'accepts'>): string {
  return digestText(`${kind} ${setup} ${replicate} ${request}`);
}
