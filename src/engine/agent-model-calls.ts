import type { AgentModelCall, Relayed } from '../agent/adapter.ts';
import type { Recorder } from '../cassette/recorder.ts';
import { type UsageTracker, usageIn } from '../cassette/usage-tracker.ts';
import type { Model, ModelReply, ModelRequest } from '../model/model.ts';
import { addReported } from '../record/reported-models.ts';
import { shorten } from '../redact/cut.ts';
import { type JsonObject, toJson } from '../util/json.ts';
import type { MiddlewareStack } from './middleware.ts';
import type { ConversationStatus } from './status.ts';
import type { Transcript } from './transcript.ts';

interface Conversation {
  start: { replicate: number };
  recorder: Recorder;
  usageTracker: UsageTracker;
  middleware: MiddlewareStack;
  status: ConversationStatus;
  transcript: Transcript;
}

interface Replay {
  replays: boolean;
  onReplay(): void;
}

/** The calls to the agent's own model in one conversation, which `replay_model` puts on its cassette. */
export class AgentModelCalls {
  readonly #conversation: Conversation;
  readonly #replay: Replay;
  /** An agent that sends a request again wants another reply, so each repeat has its own recording. */
  readonly #asked = new Set<string>();

  constructor(conversation: Conversation, replay: Replay) {
    this.#conversation = conversation;
    this.#replay = replay;
  }

  async make(model: Model, request: ModelRequest, identity?: JsonObject): Promise<ModelReply & { replayed?: boolean }> {
    const { middleware, status, usageTracker } = this.#conversation;
    let unaltered: ModelReply | undefined;
    const live = (): Promise<ModelReply> =>
      middleware.model({ role: 'agent', request }, async (call) => {
        const reply = await model(call.request, status.signal);
        addReported(usageTracker.reported, 'agent', reply.reported);
        if (call.request === request) unaltered = reply;
        return reply;
      });
    if (!identity || !this.#replay.replays) return live();
    const { messages, ...settings } = request;
    const call: AgentModelCall<ModelReply> = {
      model: String(identity.model),
      setup: toJson({ identity, settings, prompt: messages[0] }) as JsonObject,
      request: toJson({ messages: messages.slice(1) }) as JsonObject,
      label: messages.at(-1)?.content ?? '',
      describe: (reply) => (reply === unaltered ? { usage: usageIn(reply), reported: reply.reported } : undefined),
    };
    const { reply, replayed } = await this.relay(call, live);
    return { ...reply, replayed };
  }

  async relay<Reply>(call: AgentModelCall<Reply>, send: () => Promise<Reply>): Promise<Relayed<Reply>> {
    const { start, recorder, usageTracker, transcript } = this.#conversation;
    let about: ReturnType<typeof call.describe>;
    async function live(): Promise<Reply> {
      const reply = await send();
      about = call.describe(reply);
      addReported(usageTracker.reported, 'agent', about?.reported);
      return reply;
    }
    if (!this.#replay.replays) return { reply: await live(), replayed: false };
    const [setup, request] = [recorder.masks.digest(call.setup), recorder.masks.digest(call.request)];
    let repeats = 0;
    while (this.#asked.has(`${setup} ${request} ${repeats}`)) repeats++;
    // Taken before the call, since the same request may be made twice at once. A retry after a failure takes it again.
    const key = `${setup} ${request} ${repeats}`;
    this.#asked.add(key);
    const recording = recorder.call<Reply>(
      {
        kind: 'agent',
        setup,
        request: `${request} ${repeats}`,
        replicate: start.replicate,
        turn: transcript.turn,
        model: call.model,
        call: shorten(String(recorder.masks.forDisplay(call.label)), 200),
        keeps: () => about !== undefined,
        about: () => about,
      },
      live,
    );
    const relayed = await recording.catch((error: unknown) => {
      this.#asked.delete(key);
      throw error;
    });
    if (!relayed.replayed && !about) this.#asked.delete(key);
    if (relayed.replayed) this.#replay.onReplay();
    return relayed;
  }
}
