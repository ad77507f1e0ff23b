import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isFromProgram, LoopbackServer, readBody } from '../../net/loopback-server.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { jsonIn } from '../../util/exact-json.ts';
import type { AdapterContext, AgentAdapter } from '../adapter.ts';
import { withCase } from '../case.ts';
import { wrapTurns } from '../wrap-turns.ts';
import { ERRORS, refusal, respond, type ServedSession } from './protocol.ts';

const MAX_BYTES = 4 * 2 ** 20;

type Outcome = [status: number, body?: unknown];

/** Serves each conversation's tools over MCP's Streamable HTTP, on loopback, at an address that only its agent knows. */
export function withMcp(adapter: AgentAdapter, { hasTools }: AdapterContext): AgentAdapter {
  if (!hasTools) throw new InputError('There are no tools to offer over MCP. Name their module in `tools`.');
  const sessions = new Map<string, ServedSession>();
  const server = new LoopbackServer('The MCP server', async (request, response) => {
    const [status, body] = await handle(request, sessions).catch((error) => refused(410, messageOf(error)));
    response.writeHead(status, { allow: 'POST', ...(body !== undefined && { 'content-type': 'application/json' }) });
    response.end(JSON.stringify(body));
  });
  return wrapTurns(
    adapter,
    { speaksFirst: false },
    {
      async open(start, host) {
        // Outside the case, which every later connection would inherit.
        const origin = await withCase(undefined, () => server.origin());
        const path = `/mcp/${randomBytes(24).toString('base64url')}`;
        sessions.set(path, { start, host });
        return { host: { ...host, mcpUrl: origin + path }, close: () => sessions.delete(path) };
      },
      close: () => server.close(),
    },
  );
}

async function handle(request: IncomingMessage, sessions: ReadonlyMap<string, ServedSession>): Promise<Outcome> {
  if (!isFromProgram(request)) return refused(403, 'Only programs on this machine may call.');
  const session = sessions.get(request.url?.replace(/\/$/, '') ?? '');
  if (!session) return refused(404, 'No conversation has this address. Each has its own, until it ends.');
  if (request.method !== 'POST') return refused(405, 'Use POST. This server sends nothing unasked.');

  const body = await readBody(request, MAX_BYTES);
  if (!body) return refused(413, `The request is over ${MAX_BYTES / 2 ** 20} MiB.`);
  const message = jsonIn(body.toString());
  if (message === undefined) return [400, refusal(null, ERRORS.parse, 'This is not JSON.')];
  const answers = await Promise.all([message].flat().map((one) => respond(one, session)));
  const given = answers.filter(Boolean);
  return given.length === 0 ? [202] : [200, Array.isArray(message) ? given : given[0]];
}

function refused(status: number, message: string): Outcome {
  return [status, refusal(null, ERRORS.request, message)];
}
