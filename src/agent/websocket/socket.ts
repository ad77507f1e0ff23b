import { WebSocket } from 'ws';
import { routeTo } from '../../net/route.ts';
import { AgentError, InfrastructureError } from '../../tools/infrastructure.ts';
import { onAbort } from '../../util/async.ts';
import { Fault } from '../../util/fault.ts';
import { failedReply } from '../http/bad-reply.ts';
import type { AgentRequest } from '../http/request.ts';

const MAX_FRAME_BYTES = 16 * 2 ** 20;
/** The server is going away, restarting or overloaded. */
const OUTAGE_CODES = [1001, 1012, 1013, 1014];

export interface SocketListener {
  onFrame(text: string): void;
  onClose(error: Error, isClean: boolean): void;
}

/** Opens a WebSocket at an HTTP address. `hasConnected` says that the same settings have worked before. */
export async function connect(
  { url, headers }: AgentRequest,
  { signal, hasConnected }: { signal: AbortSignal; hasConnected: boolean },
  { onFrame, onClose }: SocketListener,
): Promise<WebSocket> {
  const agent = `The agent at ${url.origin.replace('http', 'ws')}${url.pathname}`;
  const route = await routeTo(url, 0);
  signal.throwIfAborted();
  const socket = new WebSocket(url, {
    headers,
    agent: route.agent,
    maxPayload: MAX_FRAME_BYTES,
    perMessageDeflate: false,
  });
  onAbort(signal, () => socket.terminate());
  socket.on('message', (data) => onFrame(String(data)));
  return new Promise((resolve, reject) => {
    socket.on('unexpected-response', (_, { statusCode: status = 0, headers }) => {
      const reply = failedReply(`refused the connection with HTTP ${status}`, { status, headers, text: '' });
      const isSetting = !hasConnected && status < 500 && reply.diagnosis.outage !== 'transient';
      const message = `${agent} ${reply.message}.`;
      const advised = `${message} Check system.websocket.url and headers.`;
      reject(isSetting ? new Fault('infrastructure_error', advised, { halts: 'bad_input' }) : reply.toError(message));
      socket.terminate();
    });
    socket.on('error', (error: NodeJS.ErrnoException) => {
      const message = `${agent} cannot be reached (${error.message || error.code}).`;
      const advised = `${message} Start it, or correct system.websocket.url.`;
      const isDown = !hasConnected && error.code !== 'ECONNRESET';
      reject(
        isDown
          ? new Fault('infrastructure_error', advised, { halts: 'unavailable' })
          : new InfrastructureError(message),
      );
    });
    socket.on('open', () => {
      resolve(socket);
      socket.on('close', (code, reason) => {
        const message = `${agent} closed the connection (${`${code} ${reason}`.trim()}).`;
        onClose(
          OUTAGE_CODES.includes(code) ? new InfrastructureError(message) : new AgentError(message),
          code === 1000 || code === 1005,
        );
      });
    });
  });
}
