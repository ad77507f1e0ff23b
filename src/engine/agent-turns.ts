import type { AgentSession } from '../agent/adapter.ts';
import { type AgentReply, NoAnswer, parsePartialAnswer } from '../agent/answer.ts';
import { addQueueTime, queueTime } from '../net/queue-time.ts';
import type { RecordEvent } from '../record/record.ts';
import { type AgentEvent, isAgentCall } from '../record/record.ts';
import { Batcher, leaveBatch } from '../util/batcher.ts';
import type { MiddlewareClock } from './middleware-clock.ts';
import type { ConversationStatus } from './status.ts';
import type { ToolRecorder } from './tool-recorder.ts';
import type { Transcript } from './transcript.ts';
import type { StopClock, TurnTimer } from './turn-timer.ts';

/** Turns that left a batch to be timed go on together again. */
const answered = new Batcher();

interface AgentTurnsOptions {
  open(): Promise<AgentSession<AgentReply>>;
  transcript: Transcript;
  status: ConversationStatus;
  toolRecorder: ToolRecorder;
  timer: TurnTimer;
  middlewareClock?: MiddlewareClock;
  /** The agent is in another process, so that other conversations' agents cannot hold it up in this one. */
  isRemote?: boolean;
  /** Called once an answer is in the record. */
  onReply(reply: AgentReply): void | Promise<void>;
}

type AnswerTimes = Pick<AgentEvent, 'span_ms' | 'ms' | 'crowded_ms' | 'replayed'>;

interface Turn {
  number: number;
  isTimed: boolean;
  isReplayed?: true;
  pauses: number;
  pausedAt?: number;
  findTimeoutCause?(): Promise<unknown>;
  /** It is over its limit, and fails once it is known whose doing that was. */
  timingOut?: Promise<void>;
}

/** Times and records the agent's side of one conversation, including what it says in a failed turn or after the end. */
export class AgentTurns {
  /** The time limit, once an answer has missed it. */
  timedOutMs: number | undefined;
  /** The live answers that reported usage, and those that did not. A greeting is often fixed, and is not counted. */
  readonly usageReports = { given: 0, missing: 0 };
  readonly #options: AgentTurnsOptions;
  #session: AgentSession<AgentReply> | undefined;
  #stopClock: StopClock = () => {};
  /** Gives what the agent has sent in this turn that is not in the record yet. */
  #partialAnswer: (() => unknown) | undefined;
  #isFinished = false;
  #turn: Turn | undefined;

  constructor(options: AgentTurnsOptions) {
    this.#options = options;
  }

  /** Gives the greeting, if there is one and the conversation goes on. */
  open(): Promise<AgentReply | undefined> {
    return this.#takeTurn(async () => {
      this.#session = await this.#options.open();
      return this.#session.greeting;
    });
  }

  /** Gives the answer, unless the conversation has ended. */
  send(message: string): Promise<AgentReply | undefined> {
    return this.#takeTurn(() => this.#session?.send(message));
  }

  /** Closing is timed like a turn, because an agent with its own loop still has to return. */
  async close(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    if (!session?.close) return;
    if (!this.#options.status.failure) this.#startClock();
    try {
      await session.close();
      this.#stopClock(false);
    } catch (error) {
      this.#stopClock(false);
      if (!this.#isFinished) this.#options.status.fail(error);
    }
  }

  /** Closes the record, whether the agent has returned or was given up on. */
  finish(): void {
    const { status, transcript, toolRecorder } = this.#options;
    this.#stopClock(false);
    const unknownWrite = status.failure ? undefined : toolRecorder.unfinishedWriteFault();
    if (unknownWrite) status.fail(unknownWrite);
    if (status.failure) this.#recordPartialAnswer();
    transcript.close();
    this.#isFinished = true;
    void this.close();
  }

  async untimed<T>(wait: Promise<T>): Promise<T> {
    const { status } = this.#options;
    const turn = this.#turn;
    if (!turn) return wait;
    if (turn.pauses++ === 0) {
      turn.pausedAt = performance.now();
      this.#stopClock(false);
    }
    try {
      return await wait;
    } finally {
      // Waits that overlap count once.
      if (turn.pauses === 1) addQueueTime(status.signal, performance.now() - (turn.pausedAt ?? 0));
      if (--turn.pauses === 0 && turn === this.#turn && !status.failure) this.#startClock();
    }
  }

  setTimeoutCause(find: () => Promise<unknown>): void {
    if (this.#turn) this.#turn.findTimeoutCause = find;
  }

  omitTime(): void {
    if (this.#turn) this.#turn.isTimed = false;
  }

  /** A cassette answers at once, so the turn says nothing of how long the agent takes. */
  noteReplay(): void {
    if (this.#turn) this.#turn.isReplayed = true;
  }

  setPartialAnswer(read: () => unknown): void {
    if (this.#options.status.countsLateActs) this.#partialAnswer = read;
  }

  answerLate(answer: unknown): Promise<null> {
    if (answer !== undefined && this.#options.status.countsLateActs) this.#recordLate(answer);
    return this.#options.status.lateCall();
  }

  async #takeTurn(
    ask: () => AgentReply | undefined | Promise<AgentReply | undefined>,
  ): Promise<AgentReply | undefined> {
    const { status, transcript, toolRecorder } = this.#options;
    const leaving = !this.#options.isRemote && leaveBatch();
    if (leaving) await leaving;
    if (status.ending) return undefined;
    const startedAt = performance.now();
    const waitedBefore = this.#waitedMs();
    const turn: Turn = { number: this.#options.timer.nextNumber, isTimed: true, pauses: 0 };
    const readCrowding = this.#options.timer.watchCrowding();
    this.#turn = turn;
    this.#startClock();
    let reply: AgentReply | undefined;
    try {
      reply = await ask();
      if (reply) this.setPartialAnswer(() => reply);
      this.#stopClock(true);
      if (turn.timingOut) await turn.timingOut;
    } catch (error) {
      // Stop the clock first: if the turn was also late, the timeout is the failure that is recorded.
      this.#stopClock(false);
      if (turn.timingOut) await turn.timingOut;
      if (error instanceof NoAnswer) status.end('unanswered');
      else status.fail(error);
    }
    this.#turn = undefined;
    const span_ms = transcript.spanSince(startedAt);
    const waited = Math.round(this.#waitedMs() - waitedBefore);
    const [ms, crowded] = [Math.max(0, span_ms[1] - span_ms[0] - waited), readCrowding()];
    const times = { span_ms, ms, ...(crowded && { crowded_ms: Math.min(ms, crowded) }) };
    if (toolRecorder.isBusy && !status.ending) await toolRecorder.settle();
    if (reply && !status.ending && isSilent(reply, transcript)) {
      status.fail(
        new Error(
          'The agent gave an empty answer and called no tool. To stay silent on purpose, answer { silent: true }.',
        ),
      );
    }
    if (reply && !reply.replayed && transcript.turn > 0) this.usageReports[reply.usage ? 'given' : 'missing']++;
    if (status.ending) this.#recordPartialAnswer();
    else if (reply) await this.#record(reply, keptTimes(turn, times));
    if (leaving) await answered.wait();
    return status.ending ? undefined : reply;
  }

  /** The time so far that is no part of the agent's latency. */
  #waitedMs(): number {
    const { status, middlewareClock } = this.#options;
    return queueTime(status.signal) + (middlewareClock?.totalMs ?? 0);
  }

  #startClock(): void {
    const { timer, status, middlewareClock } = this.#options;
    const onTimeout = (timeout: Error): void => {
      const turn = this.#turn;
      const fail = (cause?: unknown): void => {
        if (turn && !cause && !status.failure) this.timedOutMs = timer.seconds * 1000;
        status.fail(cause ?? timeout);
      };
      if (turn?.findTimeoutCause) turn.timingOut ??= turn.findTimeoutCause().then(fail, fail);
      else fail();
    };
    this.#stopClock = timer.start(onTimeout, middlewareClock, this.#turn?.number);
  }

  #record(reply: AgentReply, times: AnswerTimes): void | Promise<void> {
    const { transcript, onReply } = this.#options;
    const { turn } = transcript;
    this.#partialAnswer = undefined;
    for (const call of reply.toolCalls) transcript.add({ ...call, turn });
    const { text, parts, leftOut } = reply;
    transcript.add({
      type: 'agent',
      turn,
      text,
      ...(parts && { parts }),
      ...(leftOut && { left_out: leftOut }),
      ...(reply.replayed ? reply.restoredTime : times),
    });
    return onReply(reply);
  }

  #recordPartialAnswer(): void {
    const read = this.#partialAnswer;
    this.#partialAnswer = undefined;
    if (read) this.#recordLate(read());
  }

  /** A turn that failed may still have broken a check. After any other ending, no user is there to read the text. */
  #recordLate(answer: unknown): void {
    const { transcript, status } = this.#options;
    const { turn } = transcript;
    const { text, parts, toolCalls } = parsePartialAnswer(answer);
    const events: RecordEvent[] = toolCalls.map((call) => ({ ...call, turn }));
    if (status.failure && text.trim() !== '') events.push({ type: 'agent', turn, text, ...(parts && { parts }) });
    transcript.addLate(events);
  }
}

function keptTimes({ isTimed, isReplayed }: Turn, times: AnswerTimes): AnswerTimes {
  if (isReplayed) return { span_ms: isTimed ? times.span_ms : undefined, replayed: true };
  return isTimed ? times : {};
}

function isSilent({ text, parts, toolCalls }: AgentReply, transcript: Transcript): boolean {
  return !parts && text.trim() === '' && toolCalls.length === 0 && !transcript.thisTurn().some(isAgentCall);
}
