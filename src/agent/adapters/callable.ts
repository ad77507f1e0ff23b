import { text } from '../../config/fields.ts';
import { importFunction } from '../../config/module.ts';
import { isObject } from '../../util/json.ts';
import { type AdapterHost, type AgentAdapter, defineAdapter } from '../adapter.ts';
import { type Answer, type AnyAnswer, NoAnswer } from '../answer.ts';
import { toPlainAnswer } from '../answer-reader.ts';
import { type Case, currentCase, type UserHandle } from '../case.ts';

type Callable = (current: Case) => unknown;

/** What the agent's loop has to do next: call `opening()`, give an answer, or wait for the user. */
type Phase = 'unopened' | 'answering' | 'listening';

const OUT_OF_ORDER: Record<Phase, string> = {
  unopened: 'Call opening() before reply() or end().',
  answering: 'opening() was called twice.',
  listening: 'Await each of opening() and reply() before the next call.',
};

export const callableDefinition = defineAdapter({
  description: 'module:function that runs its own loop through currentCase().',
  schema: text,
  module: (reference) => reference,
  load: async (reference, { root }) => callableAdapter(await importFunction<Callable>(reference, root)),
});

/** @internal Tests pass their loops as functions. */
export function callableAdapter(callable: Callable): AgentAdapter {
  return {
    async open(_start, host) {
      const channel = new Channel(host);
      const greeting = await channel.start(callable);
      return { greeting, send: (message) => channel.send(message), close: () => channel.close() };
    },
  };
}

/** Joins two loops that each want to be the caller: the engine's `send` and the agent's `reply` wait for each other. */
class Channel {
  readonly #host: AdapterHost;
  #phase: Phase = 'unopened';
  #isClosed = false;
  #hasReturned = false;
  #running: Promise<void> | undefined;
  /** Set while the engine waits for an answer. */
  #engine: { resolve(answer: unknown): void; reject(error: unknown): void } | undefined;
  /** Resolves the agent's latest `opening()` or `reply()`. */
  #deliver: (message: string | null) => void = () => {};

  constructor(host: AdapterHost) {
    this.#host = host;
  }

  /** Runs the agent's loop up to its `opening()`, and gives its greeting. */
  start(callable: Callable): Promise<AnyAnswer | undefined> {
    const handle: UserHandle = {
      opening: (greeting) => this.#handOver('unopened', greeting),
      reply: (answer) => this.#handOver('answering', answer),
      end: async (answer) => void (await this.#handOver('answering', answer, (last) => this.#asLast(last))),
    };
    const current = Object.assign(currentCase(), { simulatedUser: () => handle });
    const greeting = this.#nextAnswer();
    this.#running = Promise.resolve(current)
      .then(callable)
      .then(
        () => this.#onReturn(),
        (error: unknown) => (this.#engine?.reject ?? this.#host.fail)(error),
      );
    return greeting;
  }

  send(message: string): Promise<AnyAnswer> {
    if (this.#hasReturned) throw new NoAnswer();
    this.#phase = 'answering';
    this.#deliver(message);
    return this.#nextAnswer();
  }

  /** Resolves when the agent's loop has returned. */
  close(): Promise<void> | undefined {
    this.#isClosed = true;
    this.#deliver(null);
    return this.#running;
  }

  #nextAnswer(): Promise<AnyAnswer> {
    return new Promise((resolve, reject) => {
      this.#engine = { resolve, reject };
    });
  }

  #handOver(
    expected: Phase,
    answer?: AnyAnswer,
    convert = (given?: AnyAnswer): unknown => given,
  ): Promise<string | null> {
    const host = this.#host;
    if (this.#isClosed || host.signal.aborted) return host.answerLate(answer);
    if (this.#phase !== expected) {
      if (answer !== undefined) host.setPartialAnswer(() => answer);
      host.fail(new Error(OUT_OF_ORDER[this.#phase]));
      return Promise.resolve(null);
    }
    this.#phase = 'listening';
    this.#engine?.resolve(convert(answer));
    this.#engine = undefined;
    return new Promise((resolve) => {
      this.#deliver = resolve;
    });
  }

  async #asLast(answer: AnyAnswer | undefined): Promise<Answer> {
    if (answer === undefined) throw new NoAnswer();
    const plain = await toPlainAnswer(answer, this.#host.setPartialAnswer);
    return { ...(isObject(plain) ? plain : { text: plain }), end: true } as Answer;
  }

  #onReturn(): void {
    this.#hasReturned = true;
    const isEarly = this.#phase === 'unopened';
    this.#engine?.reject(isEarly ? new Error(`The agent returned early. ${OUT_OF_ORDER.unopened}`) : new NoAnswer());
  }
}
