import { connect } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import { send } from '../../net/http.ts';
import { InputError } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import type { StartConfig } from './config.ts';
import { type ProcessContext, Supervisor } from './supervisor.ts';

const PROBE_MS = 2000;

/** The agent's server, which is ready when its port takes connections or `ready` answers. */
export function superviseServer(start: StartConfig, agentUrl: string | undefined, context: ProcessContext): Supervisor {
  const address = start.ready ?? agentUrl ?? '';
  const base = agentUrl?.replace(/^ws/, 'http');
  const url = URL.canParse(address, base) ? new URL(address, base) : undefined;
  if (!url || !/^(?:http|ws)s?:$/.test(url.protocol)) {
    throw new InputError({ field: 'start.ready', message: 'Must be an address such as http://localhost:8000/health.' });
  }
  return new Supervisor(start, context, {
    async beforeStart() {
      if (!(await acceptsConnections(url))) return;
      // It could be an older version of the agent, and would have none of the variables that Sparring sets.
      const message = `Something listens at ${url.host} already, so system.start would not be what is tested. Stop it, or use another port.`;
      throw new Fault('infrastructure_error', message, { halts: 'bad_input' });
    },
    isReady: () => (start.ready ? answersWell(url) : acceptsConnections(url)),
  });
}

function acceptsConnections(url: URL): Promise<boolean> {
  const port = Number(url.port || (url.protocol.endsWith('s:') ? 443 : 80));
  return new Promise((resolve) => {
    const finish = (isOpen: boolean): void => {
      socket.destroy();
      resolve(isOpen);
    };
    const socket = connect({ host: urlToHttpOptions(url).hostname ?? '', port, timeout: PROBE_MS });
    socket.on('connect', () => finish(true));
    for (const event of ['error', 'timeout']) socket.on(event, () => finish(false));
  });
}

async function answersWell(url: URL): Promise<boolean> {
  const response = await send({ url, method: 'GET' }, { timeoutMs: PROBE_MS }).catch(() => undefined);
  return response !== undefined && response.status < 400;
}
