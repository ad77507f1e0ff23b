import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { drawSample } from '../../src/features/labels/index.ts';
import { readLabels } from '../../src/features/labels/store.ts';
import { createViews, openSubject } from '../../src/viewer/data/views.ts';
import { startViewer } from '../../src/viewer/server.ts';
import { CLI } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/folders.ts';
import { startServer } from '../support/stand-in.ts';
import { serve, test, twoRuns } from './support.ts';

/** Unlike `fetch`, this sends the path and the headers exactly as they are given. */
async function send(origin, path, { body, ...headers } = {}) {
  const sent = request(origin, { path, headers, method: body === undefined ? 'GET' : 'POST' });
  const [response] = await once(sent.end(body), 'response');
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

async function sampled() {
  const { folder, after } = await twoRuns();
  const [{ id }] = drawSample(after, 'passed', 2).items;
  return { folder, body: `rater=rater-1&id=${id}&passed=yes`, ...(await serve(folder)) };
}

test('a foreign Host or Origin is refused, and a write needs our own Origin', async () => {
  const { folder, origin, body } = await sampled();
  const { port } = new URL(origin);
  const refused = [
    ['/', { host: `other.test:${port}` }],
    ['/api/runs', { host: `localhost.other.test:${port}` }],
    ['/api/runs', { origin: 'http://other.test' }],
    ['/api/runs', { 'sec-fetch-site': 'same-site' }],
    ['/api/label', { body }],
    ['/api/label', { body, origin: 'null' }],
    ['/api/label', { body, origin: 'http://127.0.0.1:1' }],
  ];
  for (const [path, options] of refused) expect((await send(origin, path, options)).status, path).toBe(403);
  expect((await send(origin, `/api/label?${body}`)).status).toBe(404);
  expect((await send(origin, '/api/label', { origin, body: `${body}&note=${'x'.repeat(70_000)}` })).status).toBe(413);
  expect((await send(origin, '/api/label', { origin, body: body.replace('yes', 'maybe') })).status).toBe(400);
  expect(readLabels(folder).size).toBe(0);
  expect((await send(origin, '/api/runs', { host: `localhost:${port}` })).status).toBe(200);
  expect((await send(origin, '/api/label', { body, origin })).status).toBe(200);
  expect(readLabels(folder).size).toBe(1);
});

test('in a browser, another local page can neither read, write nor frame it', async ({ page }) => {
  const { folder, origin, body } = await sampled();
  const other = await startServer((_, response) => {
    response.setHeader('content-type', 'text/html').end(`<iframe src="${origin}/"></iframe>`);
  });
  // A page of its own, because the refusal to be framed is logged as a breach of policy.
  const visitor = await page.context().newPage();
  await visitor.goto(other.origin);
  expect(visitor.frames()[1].url()).not.toContain(origin);
  await expect(visitor.evaluate((url) => fetch(url), `${origin}/api/runs`)).rejects.toThrow('Failed to fetch');
  await visitor.evaluate(
    ([url, body]) => fetch(url, { method: 'POST', body, mode: 'no-cors' }).catch(() => {}),
    [`${origin}/api/label`, body],
  );
  expect(readLabels(folder).size).toBe(0);
});

test('no name in a request reaches a file outside the runs', async () => {
  const { folder, after } = await twoRuns();
  cpSync(after.folder, `${folder}/elsewhere`, { recursive: true });
  writeFiles(folder, { 'private.json': { format: 'private' } });
  const { origin } = await serve(folder);
  const answers = {
    '/api/overview?run=../../elsewhere': "No run's id starts with",
    [`/api/overview?run=${encodeURIComponent(`${folder}/elsewhere`)}`]: "No run's id starts with",
    '/api/comparison?run=latest&base=../private.json': 'There is no baseline',
    '/api/comparison?run=latest&base=private.json': 'There is no baseline',
    '/api/queue?run=latest&criterion=../../private': 'No sample has been drawn',
    '/../private.json': 'nothing at this address',
    '/api/constructor': 'nothing at this address',
  };
  for (const [path, answer] of Object.entries(answers)) expect((await send(origin, path)).text).toContain(answer);
});

test('a damaged run or release file is named, and hides nothing else', async () => {
  const { folder, before } = await twoRuns();
  writeFileSync(`${before.folder}/run.json`, '{');
  writeFiles(folder, { 'release.yaml': 'rules: [{ metric: completoin, at_least: 0.7 }]' });
  const { origin } = await serve(folder);
  const ask = async (path) => JSON.parse((await send(origin, `/api/${path}`)).text);
  expect(await ask('runs')).toMatchObject({ runs: [{ passed: 4 }], unreadable: [expect.stringContaining(before.id)] });
  expect(await ask('overview?run=latest')).toMatchObject({
    report: { scored: 12 },
    gate: { problem: expect.stringContaining('completoin') },
  });
});

test('a wrong run and a port that is taken are refused at the start', async () => {
  const root = folderWith();
  const port = Number(new URL((await serve(root)).url).port);
  await expect(startViewer({ root, port })).rejects.toThrow(`Port ${port} is in use`);
  await expect(startViewer({ root, port: 0, run: '1999' })).rejects.toThrow('No run\'s id starts with "1999"');
});

test('the command needs no project file, prints a loopback URL, and stops on Ctrl-C', async () => {
  const { folder, after } = await twoRuns();
  const child = spawn(process.execPath, [CLI, 'view', 'latest', '--port', '0', '--no-open', '--json'], { cwd: folder });
  onTestFinished(() => void child.kill());
  const { url } = JSON.parse(String(await once(child.stdout, 'data')));
  expect(url).toMatch(new RegExp(`^http://127\\.0\\.0\\.1:\\d+/#/runs/${after.id}$`));
  expect(await (await fetch(url)).text()).toMatch(
    /Content-Security-Policy" content="default-src 'none'; script-src 'sha256-/,
  );
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test("two viewers in one process do not share or evict each other's cached results", async () => {
  const { folder, before, after } = await twoRuns();
  const [one, other] = [1, 2].map(() => createViews(openSubject({ root: folder })));
  const input = { run: after.id, base: before.id };
  const first = one.comparison(input);
  expect(other.comparison(input)).not.toBe(first);
  other.comparison({ run: before.id, base: after.id });
  expect(one.comparison(input)).toBe(first);
});
