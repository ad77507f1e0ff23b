import { type Answer, type ParsedAnswer, parseAnswer, parsePartialAnswer } from '../agent/answer.ts';
import type { SimulatedUser } from '../agent/case.ts';
import type { RecordEvent } from '../record/record.ts';
import type { Usage } from '../record/usage.ts';
import type { User } from '../user/user.ts';
import type { JsonObject } from '../util/json.ts';
import { PendingCalls } from './pending-calls.ts';
import type { ConversationStatus } from './status.ts';
import type { StopRules } from './stop-rules.ts';
import type { ToolRecorder } from './tool-recorder.ts';
import type { Transcript } from './transcript.ts';
import type { StopClock, TurnTimer } from './turn-timer.ts';

export interface Parts {
  user: User;
  stopRules: StopRules;
  transcript: Transcript;
  toolRecorder: ToolRecorder;
  status: ConversationStatus;
  timer: TurnTimer;
  /** The backend's state, if it has changed. */
  observe?(): Promise<JsonObject | undefined>;
  onAgentUsage(usage: Usage): void;
}

type Phase = 'unopened' | 'answering' | 'listening';

const OUT_OF_ORDER: Record<Phase, string> = {
  unopened: 'Call opening() before reply() or end().',
  answering: 'opening() was called twice.',
  listening: 'Await each of opening() and reply() before the next call.',
};

/** What a user that has to stay for a scripted line says when it has nothing more to say. */
const FILLER = 'ok';

/** Turn order: the agent answers, the referee looks, the user speaks. */
export class Conversation implements SimulatedUser {
  readonly #parts: Parts;
  readonly #pendingCalls: PendingCalls;
  #phase: Phase = 'unopened';
  #userIsLeaving = false;
  #stopClock: StopClock = () => {};
  #agentStarted = 0;
  /** Gives what the agent has sent in this turn that is not in the record yet. */
  #partialAnswer: (() => unknown) | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#pendingCalls = new PendingCalls(parts.toolRecorder.pending, parts.timer.seconds);
    this.#awaitAgent();
  }

  opening(greeting?: Answer): Promise<string | null> {
    return this.#step('unopened', greeting === undefined ? [] : [greeting], () => this.#speak());
  }

  reply(answer: Answer): Promise<string | null> {
    const { stopRules, status } = this.#parts;
    return this.#step('answering', [answer], async () => {
      const ending = await stopRules.endingAfterAnswer(this.#userIsLeaving);
      return ending ? status.end(ending) : this.#speak();
    });
  }

  async end(answer?: Answer): Promise<void> {
    const { status } = this.#parts;
    await this.#step('answering', answer === undefined ? [] : [answer], async () =>
      answer === undefined ? status.end('unanswered') : this.#endByAgent(),
    );
  }

  setPartialAnswer(read: () => unknown): void {
    if (!this.#parts.status.ending) this.#partialAnswer = read;
  }

  /** The system has returned or thrown. If that was late, it has timed out. */
  stopClock(): void {
    this.#stopClock(false);
  }

  /** The system has returned, or has been given up on. */
  close(): void {
    const { status, transcript } = this.#parts;
    this.#stopClock(false);
    if (!status.ending && this.#phase === 'answering') status.end('unanswered');
    if (!status.ending) status.fail(new Error(`The system returned early. ${OUT_OF_ORDER[this.#phase]}`));
    const unknownWrite = status.failure ? undefined : this.#pendingCalls.faultOver(transcript.unfinished);
    if (unknownWrite) status.fail(unknownWrite);
    if (status.failure && this.#partialAnswer) this.#recordLate(this.#partialAnswer());
    transcript.close();
  }

  async #step(expected: Phase, answers: unknown[], next: () => Promise<string | null>): Promise<string | null> {
    const { status, toolRecorder } = this.#parts;
    if (status.ending) {
      if (status.countsLateActs && answers.length > 0) this.#recordLate(answers[0]);
      return status.lateCall();
    }
    if (answers.length > 0) this.#partialAnswer = () => answers[0];
    if (this.#phase !== expected) return status.fail(new Error(OUT_OF_ORDER[this.#phase]));
    this.#phase = 'listening';
    this.#stopClock(true);
    const ms = Math.round(performance.now() - this.#agentStarted);
    if (toolRecorder.pending.size > 0 && !status.ending) await this.#pendingCalls.settle(status.signal);
    if (status.ending) return null;

    let answer: ParsedAnswer | undefined;
    try {
      [answer] = answers.map((given) => this.#accept(parseAnswer(given)));
    } catch (error) {
      return status.fail(error);
    }
    try {
      if (answer) await this.#record(answer, ms);
      const message = status.ending ? null : await (answer?.end ? this.#endByAgent() : next());
      if (!status.failure) this.#awaitAgent();
      this.#phase = 'answering';
      return status.ending ? null : message;
    } catch (error) {
      return status.failOurs(error);
    }
  }

  #accept(answer: ParsedAnswer): ParsedAnswer {
    const isSilent = answer.text.trim() === '' && answer.toolCalls.length === 0;
    if (isSilent && !this.#parts.transcript.thisTurn().some(({ type }) => type === 'tool')) {
      throw new Error('The agent gave an empty answer and called no tool.');
    }
    return answer;
  }

  async #record({ text, toolCalls, usage }: ParsedAnswer, ms: number): Promise<void> {
    const { transcript, stopRules, observe, onAgentUsage } = this.#parts;
    const { turn } = transcript;
    this.#partialAnswer = undefined;
    for (const call of toolCalls) transcript.add({ ...call, turn });
    transcript.add({ type: 'agent', turn, text, ms });
    if (usage) onAgentUsage(usage);
    const state = observe && (await observe());
    if (state) transcript.add({ type: 'observation', turn, state });
    stopRules.recordAnswer(text);
  }

  /** A turn that failed may still have broken a check. After any other ending, no user is there to read the text. */
  #recordLate(answer: unknown): void {
    const { transcript, status } = this.#parts;
    const { turn } = transcript;
    const { text, toolCalls } = parsePartialAnswer(answer);
    const events: RecordEvent[] = toolCalls.map((call) => ({ ...call, turn }));
    if (status.failure && text.trim() !== '') events.push({ type: 'agent', turn, text });
    this.#partialAnswer = undefined;
    transcript.addLate(events);
  }

  async #speak(): Promise<string | null> {
    const { user, stopRules, transcript, status } = this.#parts;
    const turn = transcript.turn + 1;
    const view = { turn, messages: transcript.messages, satisfied: stopRules.goal.isMetInCode() };
    const { text, leaving = false, source, line } = await user(view);
    if (text === '' && (await stopRules.mayEndEarly())) return status.end('user_left');
    this.#userIsLeaving = leaving;
    transcript.add({ type: 'user', turn, text: text || FILLER, source, line, ...(leaving && { leaving }) });
    return text || FILLER;
  }

  async #endByAgent(): Promise<null> {
    const { stopRules, status } = this.#parts;
    return status.end((await stopRules.isGoalReached()) ? 'goal_reached' : 'agent_ended');
  }

  /** Also after the last turn, because a system with its own loop still has to return. */
  #awaitAgent(): void {
    const { timer, status } = this.#parts;
    this.#agentStarted = performance.now();
    this.#stopClock = timer.start((timeout) => status.fail(timeout));
  }
}
