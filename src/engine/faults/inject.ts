import type { SessionHost } from '../../agent/adapter.ts';
import { matchesCall } from '../../check/faults.ts';
import { type InjectedFault, isFaulted } from '../../record/injected-fault.ts';
import type { RecordEvent } from '../../record/record.ts';
import { delayOf, kindOfFault, type ToolFault } from '../../scenario/faults.ts';
import { seededRandom } from '../../stats/random.ts';
import type { ToolCall } from '../../tools/tool.ts';
import { sleep } from '../../util/async.ts';
import type { MiddlewareFactory } from '../middleware.ts';
import { faultyOutcome } from './outcomes.ts';

/** The turns that a fork repeats, from turn 0. Chance falls in them as it did then, whatever the branch's seed. */
export interface RepeatedTurns {
  turns: readonly RecordEvent[][];
  /** No agent waits for their calls, so they need no delay. */
  areRestored: boolean;
}

/**
 * Injects each scenario's `faults`. It has to be the outermost middleware: it then counts restored calls too, and what
 * lies inside it, the cassettes included, meets only the calls that reach a tool and the tools' own answers.
 */
export function injectFaults(repeated?: RepeatedTurns): MiddlewareFactory {
  return ({ scenario, replicate, signal }) => {
    const { faults = [] } = scenario;
    if (faults.length === 0) return {};
    const counts = faults.map(() => 0);
    const delays = new Delays(signal);
    let turn = 0;

    /** Each draw has a seed of its own, so it depends on no other call, fault or conversation. */
    function isDrawn(chance: number, index: number, call: number): boolean {
      const recorded = repeated?.turns[turn]?.filter(isFaulted);
      if (recorded) return recorded.some(({ fault }) => fault.index === index && fault.call === call);
      return seededRandom(`fault ${scenario.id} ${scenario.seed} ${replicate} ${index} ${call}`)() < chance;
    }

    /** Every fault counts the call, and the first that is due takes it. */
    function findDue(made: ToolCall): { fault: ToolFault; mark: InjectedFault } | undefined {
      const due = faults.flatMap((fault, index) => {
        if (!matchesCall(fault, made)) return [];
        const call = (counts[index] ?? 0) + 1;
        counts[index] = call;
        const { on_call = call, chance } = fault;
        const isDue = [on_call].flat().includes(call) && (chance === undefined || isDrawn(chance, index, call));
        return isDue ? { fault, mark: { kind: kindOfFault(fault), index, call } } : [];
      });
      return due[0];
    }

    return {
      async agent(start, open, host) {
        const session = await delays.during(host, () => open(start));
        return {
          ...session,
          send(message) {
            turn++;
            return delays.during(host, async () => session.send(message));
          },
        };
      },
      async tool(call, next) {
        const due = findDue(call);
        if (!due) return next(call);
        const delay = delayOf(due.fault);
        const wait = delays.forCall();
        const outcome = await faultyOutcome(due.fault, due.mark, call, next);
        if (delay === 0) return outcome;
        if (!(repeated?.areRestored && turn < repeated.turns.length)) await wait(delay);
        return { ...outcome, fault: { ...outcome.fault, delay_ms: delay } };
      },
    };
  };
}

/** Real waits, so that the agent's own deadlines pass, which count neither in its latency nor against its time limit. */
class Delays {
  readonly #signal: AbortSignal;
  #turn: { host: SessionHost; over: AbortController; waiting: number } | undefined;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** Runs one turn. A delay ends with it, as nobody is waiting any more. */
  async during<T>(host: SessionHost, answer: () => Promise<T>): Promise<T> {
    const turn = { host, over: new AbortController(), waiting: 0 };
    this.#turn = turn;
    try {
      return await answer();
    } finally {
      if (turn.waiting > 0) host.omitTime();
      // Without a reason, every turn would pay for an exception and its stack.
      turn.over.abort('answered');
    }
  }

  /** Gives the wait for a call that is made now. */
  forCall(): (ms: number) => Promise<void> {
    const turn = this.#turn;
    return async (ms) => {
      if (!turn || turn.over.signal.aborted) return;
      // With waits that overlap, or one that the agent gave up on, its own share of the turn is not known.
      if (turn.waiting++ > 0) turn.host.omitTime();
      await turn.host.untimed(sleep(ms, AbortSignal.any([this.#signal, turn.over.signal])).catch(() => {}));
      turn.waiting--;
    };
  }
}
