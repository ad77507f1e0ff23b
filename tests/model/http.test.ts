import { afterEach, expect, test, vi } from 'vitest';
import { send } from '../../src/net/http.ts';
import { proxyFor } from '../../src/net/route.ts';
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
  // Another spelling of this machine, which is not exempt, so that even a failing test connects to nothing else.
  const elsewhere = new URL(server.origin.replace('127.0.0.1', '[::ffff:127.0.0.1]'));
  for (const body of ['1', '2']) {
    expect((await send({ url: elsewhere, method: 'POST', body }, deadline)).text).toBe('proxy');
  }
  expect(proxy.requests.map(({ url, body }) => [url, body])).toEqual([
    [elsewhere.href, 1],
    [elsewhere.href, 2],
  ]);
});

test('a header cannot be broken out of', async () => {
  const { origin, requests } = await startServer((_, response) => response.end());
  const request = { url: new URL(origin), method: 'GET', headers: { name: 'a\r\nother: b' } };
  await expect(send(request, deadline)).rejects.toMatchObject({ kind: 'unreachable' });
  expect(requests).toEqual([]);
});

test.each([
  ['https://api.test', 'http://proxy:1'],
  ['https://notcorp.test', 'http://proxy:1'],
  ['https://models.corp.test', undefined],
  ['https://lab.test', undefined],
  ['https://lab.test:8443', 'http://proxy:1'],
  ['https://[::1]', undefined],
  ['https://10.1.2.3', undefined],
  ['https://10.2.0.1', 'http://proxy:1'],
  ['https://[fd00::5]', undefined],
  ['http://api.test', undefined],
])('%s is routed through %s', (url, proxy) => {
  expect(
    proxyFor(new URL(url), { HTTPS_PROXY: 'proxy:1', NO_PROXY: 'Corp.test, .lab.test:443,10.1.0.0/16,fd00::/8' }),
  ).toBe(proxy);
});
