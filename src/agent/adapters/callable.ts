import { text } from '../../config/fields.ts';
import { importFunction, resolveReference } from '../../config/module.ts';
import { type AdapterHost, type AgentAdapter, type AgentSession, defineAdapter } from '../adapter.ts';
import { type AnyAnswer, NoAnswer, toFields } from '../answer.ts';
import { toPlainAnswer } from '../answer-reader.ts';
import { type Case, currentCase, type UserHandle } from '../case.ts';
import { watchImported, watchTurn } from '../frameworks/watch-imported.ts';

type Callable = (current: Case) => unknown;
type OnTurn = (host: AdapterHost) => void;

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
  async load(reference, { root, onWarning }) {
    const callable = await importFunction<Callable>(reference, root);
    const isWatched = await watchImported(resolveReference(reference, root).file, onWarning);
    return callableAdapter(callable, isWatched ? watchTurn : undefined);
  },
});

/** @internal Tests pass their loops as functions. */
export function callableAdapter(callable: Callable, onTurn?: OnTurn): AgentAdapter {
  return { open: (_start, host) => startLoop(callable, host, onTurn) };
}

/**
 * Runs the agent's loop up to its `opening()`. Both loops want to be the caller, so from then on the engine's `send`
 * and the agent's `reply` wait for each other.
 */
async function startLoop(callable: Callable, host: AdapterHost, onTurn?: OnTurn): Promise<AgentSession> {
  let phase: Phase = 'unopened';
  let isClosed = false;
  let hasReturned = false;
  /** Set while the engine waits for an answer. */
  let engine: { resolve(answer: unknown): void; reject(error: unknown): void } | undefined;
  /** Resolves the agent's latest `opening()` or `reply()`. */
  let deliver: ((message: string | null) => void) | undefined;

  function nextAnswer(): Promise<AnyAnswer> {
    onTurn?.(host);
    return new Promise((resolve, reject) => {
      engine = { resolve, reject };
    });
  }

  function handOver(expected: Phase, answer?: AnyAnswer, isLast = false): Promise<string | null> {
    if (isClosed || host.signal.aborted) return host.answerLate(answer);
    if (phase !== expected) {
      if (answer !== undefined) host.setPartialAnswer(() => answer);
      host.fail(new Error(OUT_OF_ORDER[phase]));
      return Promise.resolve(null);
    }
    phase = 'listening';
    engine?.resolve(isLast ? asLast(answer, host) : answer);
    engine = undefined;
    return new Promise((resolve) => {
      deliver = resolve;
    });
  }

  function onReturn(): void {
    hasReturned = true;
    const isEarly = phase === 'unopened';
    engine?.reject(isEarly ? new Error(`The agent returned early. ${OUT_OF_ORDER.unopened}`) : new NoAnswer());
  }

  const handle: UserHandle = {
    opening: (greeting) => handOver('unopened', greeting),
    reply: (answer) => handOver('answering', answer),
    end: async (answer) => void (await handOver('answering', answer, true)),
  };
  const running = Promise.resolve(Object.assign(currentCase(), { simulatedUser: () => handle }))
    .then(callable)
    .then(onReturn, (error: unknown) => (engine?.reject ?? host.fail)(error));
  return {
    greeting: await nextAnswer(),
    send(message) {
      if (hasReturned) throw new NoAnswer();
      phase = 'answering';
      deliver?.(message);
      return nextAnswer();
    },
    /** Resolves when the agent's loop has returned. */
    close() {
      isClosed = true;
      deliver?.(null);
      return running;
    },
  };
}

async function asLast(answer: AnyAnswer | undefined, host: AdapterHost): Promise<unknown> {
  if (answer === undefined) throw new NoAnswer();
  return { ...toFields(await toPlainAnswer(answer, host.setPartialAnswer)), end: true };
}
