import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../support/stand-in.ts';
import { json, play, saying } from './support.ts';

const AWKWARD = 'a "b" \\ {now} $& /?x=1&y#z\nX-Evil: é';
const many = (count) => Array.from({ length: count }, (_, index) => saying([`hello ${index}`], { id: `s${index}` }));

describe('requests', () => {
  test('a URL alone is enough', async () => {
    const { origin, requests } = await startServer((body, response) => json(response, { reply: `re ${body.message}` }));
    const scenario = saying(['one', 'two'], { context: { id: 7 } });
    const { answers, record } = await play({ http: origin }, scenario, { now: '2026-04-01T09:00:00Z' });
    expect(answers).toEqual(['re one', 're two']);
    expect(requests[1].body).toEqual({
      message: 'two',
      messages: [
        { role: 'user', content: 'one' },
        { role: 'assistant', content: 're one' },
        { role: 'user', content: 'two' },
      ],
      conversation_id: record.id,
      context: { id: 7 },
      options: {},
      now: '2026-04-01T09:00:00.000Z',
    });
  });

  test('an OpenAI-compatible endpoint needs no template', async () => {
    const completion = {
      choices: [{ message: { content: 'Hi.' } }],
      usage: { prompt_tokens: 3, completion_tokens: 1 },
    };
    const { origin, requests } = await startServer((_, response) => json(response, completion));
    const { answers, result } = await play({ http: { url: `${origin}/v1/chat/completions`, model: 'desk' } });
    expect(requests[0].body).toEqual({ model: 'desk', messages: [{ role: 'user', content: 'hello' }] });
    expect(answers).toEqual(['Hi.']);
    expect(result.usage.agent).toEqual({ calls: 1, input_tokens: 3, output_tokens: 1 });
  });

  test("the user's text stays text in the body, the address and headers", async () => {
    const { origin, requests } = await startServer((_, response) => json(response, 'ok'));
    const body = { q: 'said: {message}', other: '{{ message }}', id: ['{context.id}'] };
    const http = { url: `${origin}/{message}?q={message}`, headers: { 'X-Said': '{message}' }, body };
    await play({ http }, saying([AWKWARD], { context: { id: 7 } }));
    const [{ url, headers, body: got }] = requests;
    const { pathname, searchParams } = new URL(url, origin);
    expect(got).toEqual({ q: `said: ${AWKWARD}`, other: AWKWARD, id: [7] });
    expect([decodeURIComponent(pathname), [...searchParams]]).toEqual([`/${AWKWARD}`, [['q', AWKWARD]]]);
    expect(decodeURIComponent(headers['x-said'])).toBe(AWKWARD);

    const { record } = await play({ http }, saying(['..'], { context: { id: 7 } }));
    expect([record.ending, requests.length]).toEqual(['agent_error', 1]);
  });

  test.each([
    ['JSON written as text', { body: '{"q": "{message}"}' }, (raw) => JSON.parse(raw).q],
    ['plain text', { body: '{message}' }, (raw) => raw],
    [
      'a form',
      { body: { q: '{message}' }, headers: { 'Content-Type': 'application/x-www-form-urlencoded' } },
      (raw) => new URLSearchParams(raw).get('q'),
    ],
  ])('sends %s', async (_, settings, read) => {
    const server = createServer(async (request, response) => response.end(read(await text(request))));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}`;
    expect((await play({ http: { url, ...settings } }, saying([AWKWARD]))).answers).toEqual([AWKWARD]);
  });

  test('each conversation opens its own thread, with its own cookies and greeting', async () => {
    let threads = 0;
    const { origin, requests } = await startServer((_, response, { url, headers }) => {
      if (url !== '/threads') {
        return json(response, `${url} ${headers.cookie} ${headers['x-pass']}`, 200, {
          'set-cookie': 'once=; Max-Age=0; Path=/',
        });
      }
      const id = ++threads;
      const cookies = [`session=${id}; Path=/; HttpOnly`, 'once=1; Path=/', 'other=1; Path=/admin'];
      json(response, { thread: { id, pass: `p${id}` }, hello: 'Welcome.' }, 201, { 'set-cookie': cookies });
    });
    const http = {
      url: `${origin}/threads/{conversation_id}`,
      headers: { 'X-Team': 'desk', 'X-Pass': '{open.thread.pass}' },
      conversation_id: 'thread.id',
      open: { url: '/threads', greeting: 'hello' },
    };
    const { run } = await play({ http }, [saying(['a', 'b']), saying(['a', 'b'], { id: 'other' })]);
    const said = run.results().map((result) => run.conversation(result).events.filter(({ type }) => type === 'agent'));
    expect(said.map((events) => events.map(({ text }) => text)).sort()).toEqual(
      [1, 2].map((id) => [
        'Welcome.',
        `/threads/${id} session=${id}; once=1 p${id}`,
        `/threads/${id} session=${id} p${id}`,
      ]),
    );
    expect(requests[0].headers['x-team']).toBe('desk');
  });

  test.each(['2001-01-01T00:00:00Z', '2099-01-01T00:00:00Z'])(
    'cookies expire by the real clock, at %s',
    async (now) => {
      const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toUTCString();
      const cookies = [`__Host-id=a%20b; Secure; Path=/; Expires=${inHours(1)}`, `old=1; Expires=${inHours(-1)}`];
      const { origin, requests } = await startServer((_, response) =>
        json(response, 'ok', 200, { 'set-cookie': cookies }),
      );
      await play({ http: origin }, saying(['a', 'b']), { now });
      expect(requests.map(({ headers }) => headers.cookie)).toEqual([undefined, '__Host-id=a%20b']);
    },
  );

  test.each(['session', 'header:X-Session'])('the server may issue the id in its first answer, at %s', async (path) => {
    const { origin, requests } = await startServer((_, response) =>
      json(response, { text: 'ok', ...(path === 'session' && { session: 's1' }) }, 200, { 'x-session': 's1' }),
    );
    await play({ http: { url: origin, conversation_id: path } }, saying(['a', 'b']));
    expect(requests.map(({ body }) => body.conversation_id)).toEqual([undefined, 's1']);
  });

  test.each([
    [{ url: 'localhost:8000' }, /system\.http\.url: Must be an address/],
    [{ url: 'http://{context.host}/chat' }, /not in the host/],
    [{ body: { q: '{mesage}' } }, /\{mesage\} is not a placeholder\. Did you mean "message"\?/],
    [{ body: { q: 'hello' } }, /would never be sent/],
    [{ body: '{"q": {messages}}' }, /not valid JSON/],
    [{ body: { q: '{message}', t: '{open.token}' } }, /system\.http\.open: /],
    [{ body: { q: '{message}', t: '{context.typo}' } }, /\{context\.typo\}, which has no value/],
    [{ mcp: true }, /no tools to offer/],
  ])('refuses %j before any request', async (settings, message) => {
    const { origin, requests } = await startServer((_, response) => json(response, 'ok'));
    await expect(play({ http: { url: origin, ...settings } })).rejects.toThrow(message);
    expect(requests).toEqual([]);
  });
});

describe('failures', () => {
  test('an agent that is down stops the run at its first conversation', async () => {
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}/chat`;
    await once(server.close(), 'close');
    const { run } = await play({ http: `${url}?key=hunter2hunter2` }, many(5), { concurrency: 1 });
    expect(run.results()).toHaveLength(1);
    expect(run.manifest.stopped_because).toContain(`The agent at ${url} cannot be reached`);
  });

  test.each([
    [200, { said: 'hi' }, /no text in any usual place\. It sent: \{"said":"hi"\}\nSay which.*\n {2}reply: said/, 2],
    [422, { detail: 'query is required' }, /HTTP 422\. It sent: .*query is required.*\nCheck system\.http\.body/, 2],
    [401, { detail: 'bad token tok-12345' }, /HTTP 401\. It sent: \{"detail":"bad token \[redacted\]"\}/, 1],
  ])('a %i from the start is bad input', async (status, body, message, sent) => {
    const { origin, requests } = await startServer((_, response) => json(response, body, status));
    const http = { url: origin, headers: { Authorization: 'Token tok-12345' } };
    await expect(play({ http }, many(5), { concurrency: 1 })).rejects.toThrow(message);
    expect(requests).toHaveLength(sent);
  });

  test('an answer in a place that has never been read gets no verdict', async () => {
    const { origin } = await startServer((_, response) => json(response, { said: 'hi' }));
    expect((await play({ http: origin })).record.ending).toBe('infrastructure_error');
  });

  test('odd answers that overtake good ones cost only their own conversations', async () => {
    const { origin } = await startServer(async ({ message }, response) => {
      if (message < 'hello 3') return json(response, {}, 400);
      await sleep(100);
      json(response, 'fine');
    });
    const { run } = await play({ http: origin }, many(4));
    expect(run.results().map(({ ending }) => ending)).toEqual([...Array(3).fill('agent_error'), 'turn_limit']);
  });

  test.each([
    ['a 500', (response) => json(response, { trace: 'KeyError' }, 500), /HTTP 500\. It sent: .*KeyError/],
    ['an error in a 200', (response) => json(response, { error: 'no stock', message: 'x' }), /no stock/],
    ['a dropped connection', (response) => response.destroy(), /gave no whole answer/],
    ['silence', () => {}, /did not answer within 0\.5 s/],
  ])("%s is the agent's failure, and the turn is not sent again", async (_, fail, message) => {
    const { origin, requests } = await startServer((_, response) => fail(response));
    const { record } = await play({ http: origin, timeout_seconds: 0.5 });
    expect(record).toMatchObject({ ending: 'agent_error', error: expect.stringMatching(message) });
    expect(requests).toHaveLength(1);
  });

  test('after a 429 the conversation waits as asked, and starts again under a new id', async () => {
    const times = [];
    const { origin, requests } = await startServer((_, response) =>
      times.push(performance.now()) === 2 ? json(response, {}, 429, { 'retry-after-ms': '400' }) : json(response, 'ok'),
    );
    const { record } = await play({ http: origin }, saying(['a', 'b']));
    const sent = requests.map(({ body }) => `${body.message} ${body.conversation_id === record.id}`);
    expect(sent).toEqual(['a false', 'b false', 'a true', 'b true']);
    expect(times[2] - times[1]).toBeGreaterThan(390);
  });

  test('a stream that stays open is over at [DONE]', async () => {
    const { origin } = await startServer((_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: Hel\n\nda');
      setTimeout(() => response.write('ta: lo\n\ndata: [DONE]\n\n'), 20);
    });
    expect((await play({ http: origin }, saying(['a', 'b']))).answers).toEqual(['Hello', 'Hello']);
  });
});
