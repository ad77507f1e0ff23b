import type { StreamEvent } from '../../net/server-events.ts';
import { InputError } from '../../util/errors.ts';
import type { AdapterContext, AdapterHost, AgentAdapter, AgentSession, SessionStart } from '../adapter.ts';
import type { WebSocketConfig } from '../adapters/websocket.ts';
import type { Answer } from '../answer.ts';
import { pauseAfterFirstAnswers } from '../first-answers.ts';
import { BadReply } from '../http/bad-reply.ts';
import { buildTurnRequest, httpProblems } from '../http/config.ts';
import { answerIn, partialAnswerIn, receive } from '../http/reply.ts';
import { compileRequest } from '../http/request.ts';
import { underKey } from '../http/under-key.ts';
import { turnValue } from '../placeholders.ts';
import { traceparentOf } from '../turn-fields.ts';
import { FrameReader } from './frames.ts';
import { LingeringSockets } from './lingering.ts';
import { connect } from './socket.ts';

/** An agent that holds each conversation on a WebSocket of its own. Its frames are read as `http` reads events. */
export function webSocketAdapter(config: WebSocketConfig, context: AdapterContext): AgentAdapter {
  return underKey('websocket', context, () => {
    const { done, ...settings } = config;
    if (!/^wss?:/i.test(config.url)) {
      throw new InputError({ field: 'http.url', message: 'Must be an address such as ws://localhost:8000/chat.' });
    }
    const http = { ...settings, url: config.url.replace(/^ws/i, 'http') };
    const problems = httpProblems(http);
    if (problems.length > 0) throw new InputError(problems);
    const buildRequest = compileRequest(buildTurnRequest(http), 'http');
    const run = { hasConnected: false, answers: 0 };
    const lingering = new LingeringSockets(context.lateWaitSeconds);

    async function open(start: SessionStart, host: AdapterHost): Promise<AgentSession> {
      const requestFor = (message: string): ReturnType<typeof buildRequest> =>
        buildRequest((name) => turnValue(start, host, message, name));
      const turns = new FrameReader(host, done);
      const {
        url,
        headers: { 'content-type': _type, accept: _accept, ...headers },
      } = requestFor('');
      if (context.sendsTrace) headers.traceparent = traceparentOf(start, host);
      const greeting = context.speaksFirst ? turns.next() : undefined;
      greeting?.catch(() => {});
      const socket = await connect(
        { url, method: 'GET', headers },
        { signal: host.signal, hasConnected: run.hasConnected },
        turns,
      );
      run.hasConnected = true;
      const pause = (): Promise<void> => pauseAfterFirstAnswers(run.answers, host);

      async function read(frames: Promise<StreamEvent[]>, message?: string): Promise<Answer> {
        host.setPartialAnswer(() => partialAnswerIn(toResponse(turns.frames, done), http));
        const response = toResponse(await frames, done);
        await pause();
        try {
          const answer = answerIn(receive(response), http, message);
          run.answers++;
          lingering.late.noteActivity();
          return answer;
        } catch (error) {
          if (!(error instanceof BadReply)) throw error;
          // A shape that has never been read may hold a good answer.
          throw error.toError(
            error.describe('The agent'),
            error.diagnosis.remedy ?? (run.answers === 0 ? error.diagnosis.advice : undefined),
          );
        }
      }

      if (!greeting) await pause();
      return {
        greeting: greeting && (await read(greeting)),
        send(message) {
          const frames = turns.next();
          socket.send(requestFor(message).body ?? '');
          return read(frames, message);
        },
        close() {
          turns.isOver ||= done !== undefined || host.signal.aborted;
          if (turns.isOver) return socket.close(1000);
          turns.onStray = ({ message }) => {
            lingering.hasSeenStray = true;
            lingering.close(socket);
            host.withdraw(message);
          };
          lingering.add(socket);
        },
      };
    }
    return { open, settle: (signal) => lingering.settle(signal), close: () => lingering.closeAll() };
  });
}

function toResponse(frames: readonly StreamEvent[], done?: string): Parameters<typeof receive>[0] {
  const lines = frames.map(({ data }) => JSON.stringify(data));
  if (done === undefined) return { status: 200, headers: { 'content-type': 'application/json' }, text: lines.join('') };
  return { status: 200, headers: { 'content-type': 'application/jsonl' }, text: [...lines, '[DONE]'].join('\n') };
}
