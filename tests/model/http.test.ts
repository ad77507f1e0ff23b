import { afterEach, expect, test, vi } from 'vitest';
import { dispatcherFor } from '../../src/model/dispatcher.ts';
import { send } from '../../src/model/http.ts';
import { startServer } from '../support/stand-in.ts';

afterEach(() => vi.unstubAllEnvs());
const deadline = { timeoutMs: 60_000 };

test('a streamed body keeps a character that is split between chunks, and can be left early', async () => {
  const bytes = Buffer.from('aé');
  let open = null;
  const { origin } = await startServer((_, response) => {
    open = response.setHeader('set-cookie', ['a=1', 'b=2']);
    response.write(bytes.subarray(0, 2));
  });
  const onText = (piece) => {
    if (piece === 'a') open.write(bytes.subarray(2));
    return piece === 'é';
  };
  const response = await send({ url: new URL(origin), method: 'PUT', onText }, deadline);
  expect(response).toMatchObject({ status: 200, text: 'aé', headers: { 'set-cookie': ['a=1', 'b=2'] } });
});

test('a request that the server got is never called unreachable', async () => {
  const { origin } = await startServer((_, response) => response.destroy());
  await expect(send({ url: new URL(origin), method: 'POST' }, deadline)).rejects.toMatchObject({ kind: 'broken' });
});

test('proxy variables choose the route, but never for loopback', async () => {
  const proxy = await startServer((_, response) => response.end('proxy'));
  const server = await startServer((_, response) => response.end('direct'));
  for (const variable of ['http_proxy', 'https_proxy']) vi.stubEnv(variable, proxy.origin);
  vi.stubEnv('no_proxy', '');
  expect((await send({ url: new URL(server.origin), method: 'GET' }, deadline)).text).toBe('direct');
  const routeTo = (host) => dispatcherFor(new URL(`http://${host}`)).constructor.name;
  expect(['localhost', '[::1]', 'models.test'].map(routeTo)).toEqual(['Agent', 'Agent', 'EnvHttpProxyAgent']);
});
