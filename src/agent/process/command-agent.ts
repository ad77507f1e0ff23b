import { onAbort } from '../../util/async.ts';
import { jsonIn } from '../../util/exact-json.ts';
import { Fault } from '../../util/fault.ts';
import { isObject } from '../../util/json.ts';
import { shorten } from '../../util/text.ts';
import type { Fields } from '../../wire/fields.ts';
import type { AdapterContext, AdapterHost, AgentAdapter, AgentSession, SessionStart } from '../adapter.ts';
import type { Answer, AnswerObject } from '../answer.ts';
import { failedReply } from '../http/bad-reply.ts';
import { turnFields } from '../turn-fields.ts';
import type { ProcessConfig } from './config.ts';
import { Supervisor } from './supervisor.ts';

const TEXT_KEYS = ['text', 'reply', 'answer'];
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
  let hasAnswered = false;

  /** Any line that is no answer is a log. */
  function takeLine(text: string): boolean {
    const line = /^\s*\{/.test(text) && jsonIn(text.trim());
    if (!isObject(line) || 'level' in line || 'severity' in line) return false;
    const hasText = TEXT_KEYS.some((key) => key in line);
    if (hasText && !hasAnswered && !('conversation_id' in line)) {
      const message = `The agent printed an answer with no conversation_id: ${shorten(text, 200)}\n${SHAPE}`;
      for (const { host } of listeners.values())
        host.fail(new Fault('infrastructure_error', message, { halts: 'bad_input' }));
    }
    const listener = (hasText || line.error) && listeners.get(line.conversation_id);
    if (!listener) return false;
    hasAnswered = true;
    const { answer, host } = listener;
    listener.answer = undefined;
    if (answer) answer(line);
    else host.fail(new Fault('infrastructure_error', `The agent answered one turn twice. ${SHAPE}`));
    return true;
  }

  async function open(start: SessionStart, host: AdapterHost): Promise<AgentSession> {
    const listener: Listener = { host };
    const close = (): boolean => listeners.delete(start.conversationId);
    listeners.set(start.conversationId, listener);
    const failed = new Promise<never>((_, reject) => onAbort(host.signal, () => reject(host.signal.reason)));
    failed.catch(close);

    async function send(message: string): Promise<Answer> {
      const answered = new Promise<Fields>((answer) => Object.assign(listener, { answer }));
      const turn = { message, messages: host.messages(), ...turnFields(start, host, context) };
      supervisor.childOf(host)?.writeLine(JSON.stringify(turn));
      return readAnswer(await Promise.race([answered, failed]), host);
    }
    return { greeting: context.speaksFirst ? await send('') : undefined, send, close };
  }
  return supervisor.wrap({ open }, context);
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
