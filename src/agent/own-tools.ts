import { isDeepStrictEqual } from 'node:util';
import type { Tools } from '../tools/tool.ts';
import { Fault } from '../util/fault.ts';
import { isObject, toJson } from '../util/json.ts';
import type { AnyAnswer, System, SystemCase, SystemHandle } from './agent.ts';
import { fromAiSdkResult, isAiSdkResult } from './ai-sdk-result.ts';
import {
  type Answer,
  MAX_TOOL_CALLS_PER_TURN,
  type ParsedAnswer,
  parsePartialAnswer,
  parseToolCall,
  type ReportedToolCall,
} from './answer.ts';
import { type Case, withCase } from './case.ts';
import { richPartIn, textIn } from './http/shapes.ts';
import { toolCallsIn } from './http/tool-calls.ts';
import { NOT_FINISHED, OUTCOME_UNKNOWN } from './reported-call.ts';

type Call = Pick<ReportedToolCall, 'name' | 'args'>;

/** Lets a system answer with what its framework gives it, and keeps the calls that it reports true to the record. */
export function withOwnTools(system: System, declared: Tools): System {
  return {
    ...system,
    talk(given) {
      const current = watched(given, declared);
      return withCase(current, () => system.talk(current));
    },
  };
}

function watched(current: Case, declared: Tools): SystemCase {
  /** This turn's calls that went through Sparring, and so are in the record already. */
  const made: Call[] = [];
  /** By id, so that an outcome which comes in a later turn finds its call. */
  const reported = new Map<unknown, object>();
  const readOnly = new Set(Object.keys(declared).filter((name) => declared[name]?.readOnly));

  function setPartialAnswer(read: () => unknown): void {
    current.setPartialAnswer(() => {
      const { text, toolCalls } = parsePartialAnswer(withResumedCalls(read() as Answer, reported));
      return { text, toolCalls: unrecorded(toolCalls, [...made], readOnly) };
    });
  }

  function handOver<T>(answer: AnyAnswer, next: (answer: Answer) => Promise<T>): Promise<T> {
    const settled = (plain: Answer): Promise<T> => {
      const whole = withResumedCalls(plain, reported);
      if (typeof whole !== 'string') setPartialAnswer(() => whole);
      const checked = reconciled(whole, [...made], readOnly);
      made.length = 0;
      return next(checked);
    };
    if (typeof answer === 'string') return settled(answer);
    if (isAiSdkResult(answer)) return fromAiSdkResult(answer, setPartialAnswer).then(settled);
    if (isResponse(answer)) return fromResponse(answer, setPartialAnswer).then(settled);
    setPartialAnswer(() => joined(answer));
    refuseRichAnswer(answer);
    return settled(joined(answer));
  }

  const user = current.simulatedUser();
  const handle: SystemHandle = {
    opening: (greeting) =>
      greeting === undefined ? user.opening() : handOver(greeting, (plain) => user.opening(plain)),
    reply: (answer) => handOver(answer, (plain) => user.reply(plain)),
    end: (answer) => (answer === undefined ? user.end() : handOver(answer, (plain) => user.end(plain))),
  };
  const tools = Object.entries(current.tools).map(([name, call]) => [
    name,
    (args: unknown) => {
      made.push({ name, args });
      return call(args);
    },
  ]);
  return {
    ...current,
    tools: Object.fromEntries(tools),
    simulatedUser: () => handle,
    setPartialAnswer,
    callTool(name, tool, args) {
      made.push({ name, args });
      return current.callTool(name, tool, args);
    },
  };
}

/** By its tag, because the mere mention of `Response` makes Node load `fetch`. */
function isResponse(answer: unknown): answer is Response {
  return Object(answer)[Symbol.toStringTag] === 'Response';
}

/** What a route handler returns is read as if it had come over HTTP. */
async function fromResponse(response: Response, setPartialAnswer: Case['setPartialAnswer']): Promise<Answer> {
  const { answerInResponse } = await import('./http/response.ts');
  return answerInResponse(response, setPartialAnswer);
}

function refuseRichAnswer(answer: Answer): void {
  const rich = richPartIn(answer);
  if (rich) {
    const message = `The agent's answer has "${rich}", and only text can be shown to a simulated user. To score the text alone, return only that.`;
    throw new Fault('infrastructure_error', message);
  }
}

/** Several messages are one answer. Anything else that is no answer is left for the handle to refuse. */
function joined(answer: Answer): Answer {
  if (!Array.isArray(answer)) return answer;
  const [text, toolCalls] = [textIn(answer), toolCallsIn(answer) as ReportedToolCall[]];
  return text === undefined && toolCalls.length === 0 ? answer : ({ text, toolCalls } as Answer);
}

/** A call that waited for the user's approval has its outcome reported a turn later, with no name or arguments. */
function withResumedCalls(answer: Answer, reported: Map<unknown, object>): Answer {
  if (!isObject(answer) || !Array.isArray(answer.toolCalls) || answer.toolCalls.length === 0) return answer;
  const toolCalls = answer.toolCalls.flatMap((call) => {
    if (!isObject(call)) return [call];
    const { id, name, input, arguments: text, function: inner, resumes } = call;
    if (resumes === undefined) {
      if (id !== undefined) reported.set(id, { name, input, arguments: text, function: inner });
      return [call];
    }
    const earlier = reported.get(resumes);
    reported.delete(resumes);
    return earlier ? [{ ...earlier, ...call, resumes: undefined }] : [];
  });
  return { ...answer, toolCalls } as Answer;
}

/** Without the calls that are recorded already. An answer that is not well formed is left for the handle to refuse. */
function reconciled(answer: Answer, made: Call[], readOnly: ReadonlySet<string>): Answer {
  if (!isObject(answer) || !('toolCalls' in answer) || !Array.isArray(answer.toolCalls)) return answer;
  if (answer.toolCalls.length === 0 || answer.toolCalls.length > MAX_TOOL_CALLS_PER_TURN) return answer;
  let calls: ReturnType<typeof parseToolCall>[];
  try {
    calls = answer.toolCalls.map(parseToolCall);
  } catch {
    return answer;
  }
  const toolCalls = unrecorded(calls, made, readOnly);
  const unknown = toolCalls.find(({ error }) => error === OUTCOME_UNKNOWN);
  if (unknown) {
    const message = `The agent reported a call of ${unknown.name}, but not whether it ran. Report its result or its error too, or have it call the tool through Sparring.`;
    throw new Fault('infrastructure_error', message);
  }
  const { text, usage, end } = answer;
  return { text, usage, end, toolCalls };
}

/** Takes each call that it matches out of `made`. */
function unrecorded(calls: ParsedAnswer['toolCalls'], made: Call[], readOnly: ReadonlySet<string>): ReportedToolCall[] {
  const claim = (matches: (call: Call) => boolean): boolean => {
    const index = made.findIndex(matches);
    return index >= 0 && made.splice(index, 1).length > 0;
  };
  return (
    calls
      .filter(
        (call) => !claim(({ name, args }) => name === call.name && isDeepStrictEqual(toJson(args ?? {}), call.args)),
      )
      // The agent's own tool may have passed the call on with other arguments.
      .filter(
        (call) =>
          ![undefined, OUTCOME_UNKNOWN, NOT_FINISHED].includes(call.error) || !claim(({ name }) => name === call.name),
      )
      .map((call) => ({ ...call, readOnly: call.read_only ?? readOnly.has(call.name) }))
  );
}
