import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runOnQueue, serveQueue } from '../../../src/features/queue/index.ts';
import { loadProject, openRun, runSuite } from '../../../src/index.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { cassettesOf, essenceOf, freePort, startCli, startRedis, tripFiles, until } from '../../support/machines.ts';
import { startStandIn } from '../../support/stand-in.ts';

vi.setConfig({ testTimeout: 60_000 });

async function cluster(context, ...modelFlags) {
  const redis = await startRedis(context);
  const model = await startStandIn(...modelFlags);
  const folder = (files) => folderWith({ ...tripFiles(model.url), ...files });
  const single = await runSuite(await loadProject(folder()));
  const { requests } = await model.stats();
  await model.reset();
  async function worker(files, options) {
    const stop = new AbortController();
    const project = await loadProject(folder(files));
    const serving = serveQueue(project, redis.url, { signal: stop.signal, ...options });
    const leave = () => stop.abort() ?? serving;
    onTestFinished(leave);
    return { root: project.root, leave };
  }
  const paidOnce = async () => expect((await model.stats()).requests).toBe(requests);
  return { redis, model, folder, single, worker, paidOnce };
}

test('with a worker killed midway, the run, its cost and the cassettes equal those of a single machine', async (context) => {
  const { redis, folder, single, paidOnce } = await cluster(context);
  const home = folder();
  const run = startCli(home, ['run', '--queue', redis.url, '--json']);
  await until(() => run.stderr.includes(`No worker is listening at 127.0.0.1:${redis.port}.`));
  const work = ['worker', '--queue', redis.url, '--lease', '2', '--concurrency', '4'];
  const doomed = startCli(folder(), work, { HANG: '1' });
  // One conversation has finished, and three have paid for three turns each.
  await until(() => doomed.stderr.split('hanging').length > 3);
  await until(
    () => openRun('latest', home).results().length === 1 && [...openRun('latest', home).journal()].length >= 14,
  );
  doomed.child.kill('SIGKILL');
  const heirHome = folder();
  const heir = startCli(heirHome, [...work, '--idle', '1', '--json']);

  expect([await run.exited, await heir.exited]).toEqual([0, 0]);
  expect(JSON.parse(heir.stdout).conversations).toBe(9);
  expect(essenceOf(openRun('latest', home))).toEqual(essenceOf(single));
  expect(cassettesOf(home)).toEqual(cassettesOf(single.root));
  expect(cassettesOf(heirHome)).toEqual({});
  await paidOnce();
  expect(await redis.client.keys('*')).toEqual([]);
  const files = globSync('**', { cwd: home, dot: true, absolute: true }).map((file) => readFileSync(file, 'utf8'));
  expect([...files, run.stdout, run.stderr, heir.stdout, heir.stderr].join()).not.toContain('w0rd');
});

test("workers replay the coordinator's recordings, and one with another project is turned away", async (context) => {
  const { redis, model, single, worker } = await cluster(context);
  const other = await worker({
    ...tripFiles(model.url, { count: 4 }),
    'tools.mjs': 'export default { book: { apply() {} } }',
  });
  const unmasked = await worker(tripFiles(model.url, { settings: { cassettes: { personal_fields: ['to'] } } }));
  const edited = await worker({ 'agent.mjs': 'export default () => "old"' });
  writeFiles(edited.root, tripFiles(model.url));
  const warnings = [];
  const onWarning = (text) => warnings.push(text);
  const running = runOnQueue(await loadProject(single.root), redis.url, { cassettes: 'replay', onWarning });
  await until(() => warnings.length === 3);
  await worker();

  expect(essenceOf(await running).exported).toEqual(essenceOf(single).exported);
  expect((await model.stats()).requests).toBe(0);
  const reasons = await Promise.all(
    [other, unmasked, edited].map(async ({ leave }) => (await leave()).refused[0].reason),
  );
  expect(reasons[0]).toContain('in: scenarios, fixtures.');
  expect(reasons[1]).toContain('in: settings (cassettes');
  expect(reasons[2]).toContain('Its agent has changed since it started.');
  for (const reason of reasons) expect(warnings.join()).toContain(reason);
});

test('an interrupted coordinator cleans up, a stopped one finishes what is under way, and both resume', async (context) => {
  const { redis, folder, single, worker } = await cluster(context, '--latency', '30');
  const first = await worker({}, { concurrency: 2 });
  const project = await loadProject(folder());
  const stop = new AbortController();
  const cut = await runOnQueue(project, redis.url, { signal: stop.signal, onResult: () => stop.abort() });
  expect(cut.manifest.status).toBe('interrupted');
  await first.leave();
  expect(await redis.client.keys('*')).toEqual([]);

  await worker({}, { concurrency: 2 });
  const stopWhen = () => ({ status: 'incomplete', reason: 'Enough.' });
  const stopped = await runOnQueue(project, redis.url, { resume: cut, stopWhen });
  expect(stopped.manifest.stopped_because).toBe('Enough.');
  expect(stopped.results().length % 2).toBe(0);
  const resumed = await runOnQueue(project, redis.url, { resume: stopped });
  expect(essenceOf(resumed).exported).toEqual(essenceOf(single).exported);
  expect(cassettesOf(project.root)).toEqual(cassettesOf(single.root));
});

test('replies that a killed coordinator never read are not paid for again', async (context) => {
  const { redis, folder, single, worker, paidOnce } = await cluster(context);
  const home = folder();
  const run = startCli(home, ['run', '--queue', redis.url]);
  await until(() => run.stderr.includes('No worker'));
  run.child.kill('SIGKILL');
  await run.exited;
  const orphan = await worker();
  const [session] = await redis.client.lrange('sparring:sessions', 0, -1);
  const left = () => Promise.all(['wait', 'active'].map((list) => redis.client.llen(`sparring:${session}:${list}`)));
  await until(async () => (await left()).join() === '0,0');
  // In place of waiting for it to lapse.
  await redis.client.del(`sparring:${session}:call`);

  const resumed = await runOnQueue(await loadProject(home), redis.url, { resume: openRun('latest', home) });
  expect(essenceOf(resumed)).toEqual(essenceOf(single));
  expect(cassettesOf(home)).toEqual(cassettesOf(single.root));
  await paidOnce();
  await orphan.leave();
  expect(await redis.client.keys('*')).toEqual([]);
});

test('a worker that leaves hands its scenarios back at once, and a server that forgets the run ends it', async (context) => {
  const { redis, model, folder, single, worker } = await cluster(context, '--latency', '50');
  const leaving = await worker({}, { leaseSeconds: 600 });
  const running = runOnQueue(await loadProject(folder()), redis.url, { concurrency: 4 });
  await until(async () => (await model.stats()).requests > 4);
  await leaving.leave();
  const heir = await worker();
  expect(essenceOf(await running)).toEqual(essenceOf(single));
  await heir.leave();

  const onNotice = () => redis.client.flushall();
  const { manifest } = await runOnQueue(await loadProject(folder()), redis.url, { onNotice });
  expect([manifest.status, manifest.stopped_because]).toEqual(['incomplete', expect.stringContaining('lost the run')]);
});

test('a bad URL, a wrong password, no server, middleware or an adapter is refused before a run is made', async (context) => {
  const redis = await startRedis(context);
  const project = await loadProject(folderWith(tripFiles('http://127.0.0.1:1/v1')));
  const refusal = (url, options) => runOnQueue(project, url, options).catch((error) => error);
  const cases = [
    [`redis://:hunt3r@127.0.0.1:${redis.port}`, 'WRONGPASS'],
    [`redis://127.0.0.1:${redis.port}`, 'NOAUTH'],
    [`redis://:hunt3r@127.0.0.1:${await freePort()}`, 'ECONNREFUSED'],
    [`redis://:hunt3r/x@127.0.0.1:${redis.port}`, 'percent-encoded'],
    [`http://:hunt3r@127.0.0.1:${redis.port}`, 'must look like'],
  ];
  for (const [url, cause] of cases) {
    const error = await refusal(url);
    expect([error.name, error.message, error.cause]).toEqual(['InputError', expect.stringContaining(cause), undefined]);
    expect(error.message).not.toContain('hunt3r');
  }
  for (const inCode of [{ middleware: [() => ({})] }, { adapter: { open: () => ({ send: () => '' }) } }]) {
    expect((await refusal(redis.url, inCode)).message).toContain('cannot use middleware or an adapter');
  }
  expect(() => openRun('latest', project.root)).toThrow('no runs');
});

test('without the optional peers, the message has the install command', () => {
  const home = folderWith(tripFiles('http://127.0.0.1:1/v1'));
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(join(home, 'node_modules', name)), { recursive: true });
    symlinkSync(resolve('node_modules', name), join(home, 'node_modules', name), 'junction');
  }
  for (const path of ['dist', 'package.json'])
    cpSync(path, join(home, 'node_modules/sparring', path), { recursive: true });
  const args = ['node_modules/sparring/dist/cli.js', 'worker', '--queue', 'redis://127.0.0.1:1'];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: home, encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, expect.stringContaining('npm install --save-dev bullmq@6 ioredis@5')]);
});
