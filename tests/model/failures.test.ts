import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterEach, expect, test, vi } from 'vitest';
import { createModel } from '../../src/model/create-model.ts';
import { retryAfterMs } from '../../src/net/retry-after.ts';
import { Fault } from '../../src/util/fault.ts';
import { startStandIn } from '../support/stand-in.ts';
import { fine, hello, modelAnswering } from './support.ts';

afterEach(() => vi.unstubAllEnvs());
const error = (message, more) => ({ error: { message, ...more } });
const soon = { 'retry-after-ms': '1' };
const quota = (quotaId) => error('You exceeded your current quota', { details: [{ violations: [{ quotaId }] }] });

test.each([
  ...[408, 409, 429, 500, 503, 529].map((status) => [`status ${status}`, [status, error('busy'), soon]]),
  ['x-should-retry', [400, error('odd'), { 'x-should-retry': 'true' }]],
  ['an error inside a 200', error('upstream', { code: 502 })],
  ['an error inside a choice', { choices: [{ message: { content: 'half' }, error: { code: 502, message: 'gone' } }] }],
  ["Google's limit per minute", [429, quota('GenerateRequestsPerMinutePerProject'), soon]],
  ['a truncated body', '{"choices":[{"mess'],
  ['a reset', (response) => response.socket.resetAndDestroy()],
])('%s is retried', async (_, answer) => {
  const { model, requests } = await modelAnswering([answer, fine]);
  expect((await model(hello)).text).toBe('hi');
  expect(requests).toHaveLength(2);
});

test.each([
  [[401, error('bad key')], 'bad_input', /api_key_env/],
  [[400, error('API key not valid.')], 'bad_input', /refused access/],
  [[404, error('no such model')], 'bad_input', /m at http:\/\/127.* not found.*no such model/],
  [[400, error("Unsupported value: 'temperature'")], 'bad_input', /"temperature: null"/],
  [[422, { detail: [{ loc: ['body', 'seed'], msg: 'Extra inputs' }] }], 'bad_input', /"seed: null"/],
  [[400, error('strange')], 'bad_input', /strange/],
  [[429, error('pay', { code: 'insufficient_quota' })], 'unavailable', /no quota/],
  [[429, error('cap', { details: { error_code: 'enforced_spend_limit_reached' } })], 'unavailable', /no quota/],
  [[429, quota('GenerateRequestsPerDayPerProject')], 'unavailable', /no quota/],
  [error('credit', { code: 402 }), 'unavailable', /no quota/],
  [[429, error('later'), { 'retry-after': '7200' }], 'unavailable', /120 minutes/],
  [[400, error("This model's maximum context length is 4096; max_tokens is 9")], undefined, /this long/],
  [[500, error('the request exceeds the available context size')], undefined, /this long/],
  [[403, error('Your input was flagged')], undefined, /content filter/],
  [[500, error('final'), { 'x-should-retry': 'false' }], undefined, /no retry/],
  [[200, 'x'.repeat(17 * 2 ** 20)], undefined, /16 MiB/],
])('failure %# is final', async (answer, halts, message) => {
  const { model, requests } = await modelAnswering([answer, fine]);
  const fault = await model(hello).catch((thrown) => thrown);
  expect(fault).toBeInstanceOf(Fault);
  expect(fault).toMatchObject({ halts, message: expect.stringMatching(message) });
  expect(requests).toHaveLength(1);
});

test.each([[[200, '<html>Welcome</html>']], [[308, '', { location: '/elsewhere' }]]])(
  '%j points at base_url',
  async (answer) => {
    const { model, requests } = await modelAnswering([answer]);
    await expect(model(hello)).rejects.toMatchObject({
      halts: 'bad_input',
      message: expect.stringContaining('base_url'),
    });
    expect(requests.map(({ url }) => url)).not.toContain('/elsewhere');
  },
);

test('once a model has answered, an unexplained rejection costs one call only', async () => {
  const { model } = await modelAnswering([fine, [400, error('strange')]]);
  await model(hello);
  await expect(model(hello)).rejects.toMatchObject({ halts: undefined });
});

test.each([0, 2])('%i retries make one request more than that', async (retries) => {
  const { model, requests } = await modelAnswering([[500, error('oops')]], { retries });
  await expect(model(hello)).rejects.toMatchObject({ ending: 'infrastructure_error', halts: undefined });
  expect(requests).toHaveLength(retries + 1);
});

test('a server that only fails halts the run', async () => {
  const { model } = await modelAnswering([[500, error('oops')]], { retries: 1 });
  const faults = await Promise.all(Array.from({ length: 64 }, () => model(hello).catch((fault) => fault)));
  expect(faults.map(({ halts }) => halts)).toContain('unavailable');
});

test('a server that is not running halts the run, by its address', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const base_url = `http://127.0.0.1:${server.address().port}/v1`;
  await once(server.close(), 'close');
  const call = createModel({ provider: 'openai_compatible', model: 'm', base_url })(hello);
  await expect(call).rejects.toMatchObject({ halts: 'unavailable', message: expect.stringContaining(base_url) });
});

test('a reply that never ends meets the deadline', async () => {
  const { model } = await modelAnswering([(response) => response.write('{')], { timeout_seconds: 0.05 });
  await expect(model(hello)).rejects.toThrow(/timed out after 2 attempts.*timeout_seconds/);
});

test("an abort rejects with the signal's reason, whether sent, queued or waiting to retry", async () => {
  const controller = new AbortController();
  const answers = [[500, error('later'), { 'retry-after': '200' }], () => controller.abort('stop')];
  const { model, requests } = await modelAnswering(answers, { max_concurrency: 1 });
  const reasons = await Promise.all([1, 2, 3].map(() => model(hello, controller.signal).catch((reason) => reason)));
  expect(reasons).toEqual(['stop', 'stop', 'stop']);
  expect(requests).toHaveLength(2);
});

test('no credential reaches a message', async () => {
  vi.stubEnv('KEY', 'secret-key');
  const echo = error('Wrong: secret-key, secret-header, secret-query and sk-secr****et');
  const { settings } = await modelAnswering([[401, echo]], {
    api_key_env: 'KEY',
    headers: { a: 'Token secret-header' },
  });
  const fault = await createModel({ ...settings, base_url: `${settings.base_url}?key=secret-query` })(hello).catch(
    (f) => f,
  );
  expect(fault.message).toContain('Check the key in KEY');
  expect(fault.stack).not.toContain('secr');
  expect(fault.cause).toBeUndefined();
});

test('every form of Retry-After is read', () => {
  const wait = (headers, text) => retryAfterMs({ headers, text });
  expect(wait({ 'retry-after-ms': '250', 'retry-after': '9' })).toBe(250);
  expect(wait({ 'retry-after': '1.5' })).toBe(1500);
  expect(wait({ 'retry-after': 'Wed, 01 Jan 2020 00:00:00 GMT' })).toBe(0);
  expect(wait({ 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' })).toBeGreaterThan(3_600_000);
  expect(wait({}, '{"retryDelay": "34s"}')).toBe(34_000);
  expect(wait({ 'retry-after': 'soon' })).toBeUndefined();
});

test('no call fails when 30% of requests do', async () => {
  const { url, stats } = await startStandIn('--fail-rate', '0.3');
  const model = createModel({ provider: 'openai_compatible', model: 'm', base_url: url });
  await Promise.all(
    Array.from({ length: 200 }, (_, index) => model({ messages: [{ role: 'user', content: `${index}` }] })),
  );
  const { ok, empty, ...failures } = (await stats()).outcomes;
  expect(ok + empty).toBe(200);
  expect(Object.keys(failures).sort()).toEqual(['http429', 'http500', 'reset', 'truncated']);
});
