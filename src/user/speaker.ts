import {
  type Model,
  type ModelMessage,
  type ModelReply,
  type ModelRequest,
  RESENDS_AFTER_NO_TOKENS,
} from '../model/model.ts';
import type { JsonObject } from '../util/json.ts';
import { withoutReasoning } from '../util/reasoning.ts';

/** Room for a few sentences in any script. */
const MAX_TOKENS = 200;
/** For a model that spent its whole budget on hidden reasoning. */
const REASONING_MAX_TOKENS = 4000;
const RETRY_TEMPERATURE = 0.7;

type Format = Pick<ModelRequest, 'schema' | 'logprobs'>;

interface SpeakerOptions {
  model: Model;
  seed: number;
  /** The request's messages, with these notes at their end. */
  messages(notes: readonly string[]): ModelMessage[];
  onDiscard(text: string, reason: string): void;
  signal?: AbortSignal;
}

/** Makes the model calls of one turn. */
export class Speaker {
  readonly #options: SpeakerOptions;
  #maxTokens = MAX_TOKENS;
  #emptyReplies = 0;
  #hasResent = false;

  constructor(options: SpeakerOptions) {
    this.#options = options;
  }

  /** From `retry` 1 on, the reply is sampled. */
  ask(notes: readonly string[], retry: number, format?: Format): Promise<ModelReply> {
    return this.#send(this.#options.messages(notes), retry, format);
  }

  /** A question outside the role-play. */
  askAside(content: string, schema: JsonObject): Promise<ModelReply> {
    return this.#send([{ role: 'user', content }], 0, { schema });
  }

  discard(text: string, reason: string): void {
    this.#options.onDiscard(text, reason);
  }

  /**
   * The reply's text is without marked reasoning. What may be the server's failure is asked for again unchanged, so
   * that it leaves no trace in the conversation.
   */
  async #send(messages: ModelMessage[], retry: number, format?: Format): Promise<ModelReply> {
    const { model, seed, onDiscard, signal } = this.#options;
    const sampling = { temperature: retry === 0 ? 0 : RETRY_TEMPERATURE, seed: seed + retry };
    while (true) {
      const reply = await model({ messages, ...sampling, maxTokens: this.#maxTokens, ...format }, signal);
      const text = withoutReasoning(reply.text).trim();
      const isCutOff = reply.finish === 'length';
      if (text !== '' && !isCutOff) return { ...reply, text };
      const hasNoTokens = text === '' && !isCutOff && reply.usage.outputTokens === 0;
      if (!hasNoTokens || this.#emptyReplies++ >= RESENDS_AFTER_NO_TOKENS) {
        const needsRoom = isCutOff && text === '' && this.#maxTokens < REASONING_MAX_TOKENS;
        if (this.#hasResent && !needsRoom) return { ...reply, text };
        if (this.#hasResent) this.#maxTokens = REASONING_MAX_TOKENS;
        this.#hasResent = true;
      }
      onDiscard(reply.text, isCutOff ? 'cut off' : 'empty');
    }
  }
}
