import { isDeepStrictEqual } from 'node:util';
import { Fault } from '../util/fault.ts';
import { isObject, toJson } from '../util/json.ts';
import { asFields, asList } from '../wire/fields.ts';
import { readUsage, withNamedModel } from '../wire/usage.ts';
import type { SessionHost, SetPartialAnswer } from './adapter.ts';
import { fromAiSdkResult, isAiSdkResult } from './ai-sdk-result.ts';
import { type AgentReply, type Answer, type AnyAnswer, parseAnswer, parsePartialAnswer, toFields } from './answer.ts';
import { checkDoubts } from './call-doubts.ts';
import { CallWatcher, withWatched } from './frameworks/call-watcher.ts';
import { frameworkOfResult } from './frameworks/detect.ts';
import { type MadeCall, markPassedOn, wasMadeBy, withUnreported } from './frameworks/unreported-calls.ts';
import { findLeftOutOfAnswer, keepLeftOut, leftOutOf, withLeftOut } from './left-out.ts';
import { withParts } from './rich-answer.ts';
import { doubtAboutSameCall } from './same-call.ts';

type ReportedCall = AgentReply['toolCalls'][number];

/** Reads one session's answers, so that a tool call is recorded once whether it is made, reported or both. */
export class AnswerReader {
  readonly #readOnlyTools: readonly string[];
  readonly #engine: SessionHost;
  readonly #onLeftOut: (name: string) => void;
  /** This turn's calls that went through Sparring, and so are in the record already. */
  #made: MadeCall[] = [];
  /** Reported calls by id, so that an outcome which comes in a later turn finds its call. */
  readonly #reported = new Map<unknown, object>();

  constructor(readOnlyTools: readonly string[], engine: SessionHost, onLeftOut: (name: string) => void) {
    this.#onLeftOut = onLeftOut;
    this.#readOnlyTools = readOnlyTools;
    this.#engine = engine;
  }

  noteCall(name: string, args: unknown, readOnly?: boolean): void {
    this.#made.push({ name, args, readOnly, during: CallWatcher.current()?.running ?? [] });
  }

  readonly setPartialAnswer: SetPartialAnswer = (read) =>
    this.#engine.setPartialAnswer(() => this.#readPartial(read()));

  async read(given: AnyAnswer): Promise<AgentReply> {
    const plain = typeof given === 'string' ? given : await toPlainAnswer(given, this.setPartialAnswer);
    const unread = leftOutOf(plain);
    for (const { name } of unread) if (name) this.#onLeftOut(name);
    const answer = this.#withResumedCalls(this.#withWatchedCalls(plain, given));
    this.setPartialAnswer(() => answer);
    checkDoubts(answer, this.#readOnlyTools, this.#made);
    const reply = parseAnswer(answer);
    reply.usage &&= withNamedModel(reply.usage, asFields(given).model);
    reply.toolCalls = this.#unrecorded(reply.toolCalls, (doubt) => {
      throw new Fault('infrastructure_error', doubt);
    });
    const unknown = reply.toolCalls.find(({ no_result }) => no_result === 'unknown');
    if (unknown) {
      const message = `The agent reported a call of ${unknown.name}, but not whether it ran. Report its result or its error too, or have it call the tool through Sparring.`;
      throw new Fault('infrastructure_error', message);
    }
    this.#made = [];
    return unread.length > 0 ? { ...reply, leftOut: keepLeftOut(unread) } : reply;
  }

  async readLate(given: AnyAnswer): Promise<Answer> {
    const answer = this.#readPartial(await toPlainAnswer(given, () => {}), (doubt) => this.#engine.withdraw(doubt));
    this.#made = [];
    return answer;
  }

  #readPartial(answer: unknown, onDoubt?: (doubt: string) => void): Answer {
    const { text, parts, toolCalls } = parsePartialAnswer(this.#withResumedCalls(answer));
    return { text, parts, toolCalls: this.#unrecorded(toolCalls, onDoubt), usage: readUsage(asFields(answer).usage) };
  }

  /** A framework's result is read with its watched calls. Any other answer may come from code that ran a framework. */
  #withWatchedCalls(answer: unknown, given: AnyAnswer): unknown {
    const watcher = CallWatcher.current();
    if (!watcher?.calls.length || frameworkOfResult(given)) return answer;
    const fields = toFields(answer);
    const listed = asList(fields.toolCalls);
    const toolCalls =
      isAiSdkResult(given) || (isResponse(given) && listed.length > 0)
        ? withWatched(listed.map(asFields), watcher.calls)
        : withUnreported(listed, markPassedOn(watcher.calls, this.#made, this.#readOnlyTools));
    return { ...fields, toolCalls };
  }

  /** A call that waited for the user's approval has its outcome reported a turn later, with no name or arguments. */
  #withResumedCalls(answer: unknown): unknown {
    if (!isObject(answer) || !Array.isArray(answer.toolCalls) || answer.toolCalls.length === 0) return answer;
    const toolCalls = answer.toolCalls.flatMap((call) => {
      if (!isObject(call)) return [call];
      const { id, name, input, arguments: text, function: inner, resumes } = call;
      if (resumes === undefined) {
        if (id !== undefined) this.#reported.set(id, { name, input, arguments: text, function: inner });
        return [call];
      }
      const earlier = this.#reported.get(resumes);
      this.#reported.delete(resumes);
      return earlier ? [{ ...earlier, ...call, resumes: undefined }] : [];
    });
    return { ...answer, toolCalls };
  }

  /** The reported calls that did not go through Sparring. `onDoubt` is told of a write that may or may not have. */
  #unrecorded(calls: ReportedCall[], onDoubt?: (doubt: string) => void): ReportedCall[] {
    if (calls.length === 0) return calls;
    const unmatched = [...this.#made];
    const claim = ({ name }: ReportedCall, matches: (made: MadeCall) => boolean = () => true): MadeCall | undefined => {
      const index = unmatched.findIndex((made) => made.name === name && matches(made));
      return index < 0 ? undefined : unmatched.splice(index, 1)[0];
    };
    const doubtAbout = (call: ReportedCall, made: MadeCall): string | undefined =>
      call.read_only || made.readOnly || wasMadeBy(call, made)
        ? undefined
        : doubtAboutSameCall(call.name, call.args, made.args);
    return (
      calls
        .map((call): ReportedCall => (this.#readOnlyTools.includes(call.name) ? { ...call, read_only: true } : call))
        .filter((call) => !claim(call, ({ args }) => isDeepStrictEqual(toJson(args ?? {}), call.args)))
        // The agent's own tool may have passed the call on with other arguments.
        .filter((call) => !mayHaveSucceeded(call) || !claim(call, (made) => !doubtAbout(call, made)))
        .filter((call) => {
          const made = mayHaveSucceeded(call) && claim(call);
          const doubt = made && doubtAbout(call, made);
          if (doubt) onDoubt?.(doubt);
          return !made;
        })
    );
  }
}

function mayHaveSucceeded({ error, no_result }: ReportedCall): boolean {
  return error === undefined || no_result === 'unknown' || no_result === 'not_finished';
}

/** Reads what a framework returns. Anything that is no answer is left for `parseAnswer` to refuse. */
export async function toPlainAnswer(answer: AnyAnswer, setPartialAnswer: SetPartialAnswer): Promise<unknown> {
  const framework = frameworkOfResult(answer);
  if (framework) return (await framework.load()).read?.(answer as never);
  if (isAiSdkResult(answer)) return fromAiSdkResult(answer, setPartialAnswer);
  if (isResponse(answer)) return (await import('./http/reply.ts')).answerInResponse(answer, setPartialAnswer);
  setPartialAnswer(() => answer);
  const read = withParts(answer);
  return withLeftOut(read, findLeftOutOfAnswer(answer, toFields(read).text));
}

/** By its tag, because the mere mention of `Response` makes Node load `fetch`. */
function isResponse(answer: unknown): answer is Response {
  return Object(answer)[Symbol.toStringTag] === 'Response';
}
