import type { Message } from '../record/messages.ts';
import { findTool } from '../tools/tool.ts';
import { messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { isObject } from '../util/json.ts';
import type { AdapterHost, AgentAdapter, AgentSession, SessionHost, SessionStart } from './adapter.ts';
import type { AgentReply, AnyAnswer } from './answer.ts';
import { AnswerReader } from './answer-reader.ts';
import { type Case, type UserHandle, withCase } from './case.ts';
import { toText } from './placeholders.ts';

/** Chat APIs answer only to a user's message. */
export const GREETING_CUE = '(The user has opened the chat. Greet them.)';

const needsCallable = (): Promise<never> =>
  Promise.reject(new Error('Only a system.callable talks through simulatedUser(). Return the answer instead.'));
const NO_HANDLE: UserHandle = { opening: needsCallable, reply: needsCallable, end: needsCallable };

interface SessionOptions {
  readOnlyTools: readonly string[];
  onLeftOut(name: string): void;
  /** The agent is in another process, so none of the project's code runs in its adapter. */
  isRemote?: boolean;
}

/**
 * The boundary between the engine and any adapter. Inside it, `currentCase()` works and the agent may answer in any
 * form. Outside it, every answer is an `AgentReply`.
 */
export async function openSession(
  adapter: AgentAdapter,
  start: SessionStart,
  engine: SessionHost,
  { readOnlyTools, onLeftOut, isRemote }: SessionOptions,
): Promise<AgentSession<AgentReply>> {
  const reader = new AnswerReader(readOnlyTools, engine, onLeftOut);
  const said: Message[] = [];
  const remember = (type: 'user' | 'agent', content: string): void =>
    void said.push(Object.freeze({ role: type === 'user' ? type : 'assistant', content }));
  for (const event of start.history) if (event.type !== 'tool') remember(event.type, event.text);

  const host: AdapterHost = {
    ...engine,
    messages: () => [...said],
    tools: Object.fromEntries(start.tools.map(({ name }) => [name, (args: unknown) => host.callTool(name, args)])),
    // A call that comes in over the network is outside the case, where a patched Date would not reach the tool.
    callTool(name, args, tool, id) {
      reader.noteCall(name, args, tool?.readOnly);
      return withCase(current, () => engine.callTool(name, args, tool, id));
    },
    // Outside the case, so that a patched Date never reaches retries or deadlines.
    callModel: (...call) => withCase(undefined, () => engine.callModel(...call)),
    setPartialAnswer: reader.setPartialAnswer,
    answerLate: async (answer) => engine.answerLate(answer === undefined ? answer : await reader.readLate(answer)),
  };
  const { scenario: id, conversationId, context, options, now } = start;
  const { tools, signal, callTool, messages } = host;
  const scenario = { id, conversationId, context, options, now: new Date(now) };
  const current: Case = { ...scenario, tools, signal, callTool, messages, simulatedUser: () => NO_HANDLE };
  // On Node 20, once any code has run in a case, every promise in the process is slower.
  const inCase = <T>(work: () => T): T => (isRemote ? work() : withCase(current, work));

  async function read(answer: AnyAnswer): Promise<AgentReply> {
    // A stream runs the agent's tools as it is read.
    const reply = await inCase(() => reader.read(answer));
    remember('agent', reply.text);
    return reply;
  }

  const session = await inCase(() => adapter.open(start, host));
  if (typeof session?.send !== 'function') {
    const message = "An adapter's open() must return a session with a send() method.";
    throw new Fault('infrastructure_error', message, { halts: 'bad_input' });
  }
  let closing: Promise<unknown> | undefined;
  // Middleware may close a session that the engine then closes too.
  function close(): Promise<unknown> {
    closing ??= inCase(async () => session.close?.());
    return closing;
  }
  // After a failure, nobody is waiting for a session that opened late.
  if (engine.signal.aborted) close().catch(() => {});
  try {
    return {
      greeting: session.greeting === undefined ? undefined : await read(session.greeting),
      async send(message) {
        remember('user', message);
        return await read(await inCase(() => session.send(message)));
      },
      close: session.close && close,
    };
  } catch (error) {
    // The engine never gets this session, so it cannot close it.
    close().catch(() => {});
    throw error;
  }
}

/** Gives a wrong call or a tool's failure as text, for the model to correct. Throws once the conversation is given up. */
export async function callForModel(
  { tools, callTool, signal }: AdapterHost,
  name: string,
  args: unknown,
  id?: string,
): Promise<{ text: string; isError: boolean }> {
  try {
    findTool(tools, name);
    if (!isObject(args)) throw new Error('The arguments must be a JSON object.');
    return { text: toText(await callTool(name, args, undefined, id)) || 'null', isError: false };
  } catch (error) {
    signal.throwIfAborted();
    return { text: `Error: ${messageOf(error)}`, isError: true };
  }
}
