import { shorten } from '../../redact/cut.ts';
import { onAbort } from '../../util/async.ts';
import { Fault } from '../../util/fault.ts';
import type { Fields } from '../../wire/fields.ts';
import type { AdapterContext, AdapterHost, AgentAdapter, AgentSession, SessionStart } from '../adapter.ts';
import type { Answer, AnswerObject } from '../answer.ts';
import { pauseAfterFirstAnswers } from '../first-answers.ts';
import { failedReply } from '../http/bad-reply.ts';
import { turnFields } from '../turn-fields.ts';
import { findMisplacedCalls, isAnswer, objectIn, watchForMisprints } from './answer-lines.ts';
import type { ProcessConfig } from './config.ts';
import { isLogLine } from './log-line.ts';
import { Supervisor } from './supervisor.ts';

/** A program may log its answer before it prints it. */
const MISPRINT_WAIT_MS = 2000;
const SHAPE = 'Answer each turn with one line: {"conversation_id": …, "text": …}.';

interface Listener {
  host: AdapterHost;
  /** Set while a turn waits. */
  answer?(line: Fields): void;
}

/** One process for the whole run. Each turn is a line on its stdin, and each answer a line on its stdout. */
export function commandAdapter(config: ProcessConfig, context: AdapterContext): AgentAdapter {
  const listeners = new Map<unknown, Listener>();
  const supervisor = new Supervisor(config, context, { takeLine });
  /** Closed conversations whose every turn was answered. */
  const finished = new Set<unknown>();
  const findMisprint = watchForMisprints();
  let answers = 0;
  let fault: Fault | undefined;

  /** Any answer of the run may be another turn's, so the run stops. */
  function halt(problem: string): void {
    fault = new Fault('infrastructure_error', `${problem}\n${SHAPE}`, { halts: 'bad_input' });
    for (const { host } of listeners.values()) host.fail(fault);
  }

  /** Otherwise the run would wait out the whole timeout, three times, and then not know why. */
  function haltIfMisprinted(text: string): void {
    const misprint = findMisprint(text);
    const listener = listeners.get(misprint?.answer.conversation_id);
    const waiting = listener?.answer;
    if (!misprint || !waiting) return;
    setTimeout(() => {
      if (listener.answer === waiting) halt(`The agent printed its answer ${misprint.cause}.`);
    }, MISPRINT_WAIT_MS).unref();
  }

  /** Any line that is no answer is a log. */
  function takeLine(text: string): boolean {
    const line = objectIn(text);
    if (!line && answers === 0) haltIfMisprinted(text);
    if (!line) return false;
    const hasAnswer = isAnswer(line);
    const listener = listeners.get(line.conversation_id);
    if (isLogLine(line, hasAnswer)) {
      if (hasAnswer && listener?.answer) listener.host.setTimeoutCause(async () => takenForLog(text));
      return false;
    }
    if (hasAnswer && answers === 0 && !('conversation_id' in line)) {
      halt(`The agent printed an answer with no conversation_id: ${shorten(text, 200)}`);
    }
    const isOurs = hasAnswer ? listener || finished.has(line.conversation_id) : line.error && listener?.answer;
    if (!isOurs) return false;
    const misplaced = findMisplacedCalls(line);
    if (misplaced) halt(`The agent reports tool calls under "${misplaced}". Put them under "tool_calls".`);
    if (listener?.answer) listener.answer(line);
    else halt(`The agent answered one turn twice, the second time with: ${shorten(text, 200)}`);
    if (listener) listener.answer = undefined;
    return true;
  }

  async function open(start: SessionStart, host: AdapterHost): Promise<AgentSession> {
    if (fault) throw fault;
    const listener: Listener = { host };
    function close(): void {
      listeners.delete(start.conversationId);
      if (!listener.answer) finished.add(start.conversationId);
    }
    listeners.set(start.conversationId, listener);
    const failed = new Promise<never>((_, reject) => onAbort(host.signal, () => reject(host.signal.reason)));
    failed.catch(close);

    async function send(message: string): Promise<Answer> {
      const answered = new Promise<Fields>((answer) => Object.assign(listener, { answer }));
      const turn = { message, messages: host.messages(), ...turnFields(start, host, context) };
      supervisor.childOf(host)?.writeLine(JSON.stringify(turn));
      const line = await Promise.race([answered, failed]);
      await pauseAfterFirstAnswers(answers++, host);
      return readAnswer(line, host);
    }
    return { greeting: context.speaksFirst ? await send('') : undefined, send, close };
  }
  return supervisor.wrap({ open }, context);
}

function takenForLog(text: string): Fault {
  const problem = `The agent's only line for this turn was taken for a log, because of its level: ${shorten(text, 200)}`;
  return new Fault('infrastructure_error', problem);
}

function readAnswer(line: Fields, host: AdapterHost): Answer {
  const { text = line.reply ?? line.answer, tool_calls, toolCalls = tool_calls, error } = line;
  const answer = { ...line, text: text ?? (toolCalls ? '' : text), toolCalls: toolCalls ?? undefined } as AnswerObject;
  if (!error) return answer;
  host.setPartialAnswer(() => answer);
  const body = typeof error === 'string' ? error : JSON.stringify({ error });
  const failure = failedReply('answered with an error', { status: 200, headers: {}, text: body }, true);
  throw failure.toError(failure.describe('The agent'));
}
