import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { Redis } from 'ioredis';
import { onTestFinished, vi } from 'vitest';
import { exportRun } from '../../src/index.ts';
import { CLI } from './cli.ts';
import { modelUser, scenario } from './engine.ts';
import { folderWith } from './folders.ts';

export const until = (check) => vi.waitUntil(check, { timeout: 30_000, interval: 20 });

/** Odd trips are booked at the third turn. With HANG set, only one conversation gets its third answer. */
const AGENT = `export default async ({ messages, tools, context }) => {
  const turn = messages.filter(({ role }) => role === 'user').length;
  if (turn === 1) await tools.fares({ to: 'OSL' });
  if (turn === 3 && process.env.HANG) globalThis.thirds = (globalThis.thirds ?? 0) + 1;
  if (turn === 3 && globalThis.thirds > 1) await new Promise(() => console.log('hanging'));
  if (turn === 3 && context.number % 2) await tools.book({ to: 'OSL' });
  return 'answer number' + turn;
};`;

const TOOLS = `export default {
  fares: { readOnly: true, call: ({ to }) => ({ to, fare: 120 }) },
  book: { apply: (state, { to }) => { state.booked = to; return { ok: true }; } },
};`;

export function tripFiles(url, { count = 5, settings } = {}) {
  return {
    'sparring.yaml': {
      scenarios: 'trips.json',
      tools: './tools.mjs',
      now: '2026-04-01T09:00:00Z',
      replicates: 2,
      system: { agent: './agent.mjs', simulated_user: modelUser(url, { max_turns: 4 }) },
      ...settings,
    },
    'trips.json': Array.from({ length: count }, (_, number) =>
      scenario({ id: `trip-${count - number}`, persona: `Traveller ${number}.`, context: { number } }),
    ),
    'agent.mjs': AGENT,
    'tools.mjs': TOOLS,
  };
}

export function cassettesOf(root) {
  const folder = join(root, 'cassettes');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

/** All of a run that does not depend on when or where it was made. */
export function essenceOf(run) {
  const {
    id: _id,
    created: _created,
    finished: _finished,
    merged_from: _shards,
    concurrency: _atOnce,
    ...manifest
  } = run.manifest;
  // Which replicate records a tool's call, and which replays it, depends on their order.
  const withoutTimes = ({
    agent_ms: _ms,
    crowded_ms: _crowded,
    untimed: _untimed,
    replayed_answers: _replayed,
    ...rest
  }) => rest;
  const results = run.results().map(({ at: _at, cassette, ...result }) => ({
    ...withoutTimes(result),
    cassette: cassette.user,
  }));
  manifest.system = { ...manifest.system, name: 'that of the folder' };
  return { manifest, scenarios: [...run.scenarios().keys()], results, exported: [...exportRun(run)] };
}

/** The built CLI as a process that the test can signal. It is killed when the test ends. */
export function startCli(folder, args, env) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd: folder, env: { ...process.env, ...env } });
  const cli = { child, stdout: '', stderr: '', exited: once(child, 'close').then(([code]) => code) };
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (text) => (cli[stream] += text));
  onTestFinished(() => void child.kill('SIGKILL'));
  return cli;
}

const SERVER = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['redis-server', 'valkey-server'].map((name) => join(folder, name)))
  .find(existsSync);
if (!SERVER) console.warn('Neither redis-server nor valkey-server is on PATH, so the tests of the queue are skipped.');

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((done) => probe.close(done));
  return port;
}

/** A real server of the test's own, on loopback. */
export async function startRedis(context, password = 'p@ss/w0rd-of-the-queue') {
  context.skip(!SERVER, 'neither redis-server nor valkey-server is on PATH');
  const port = await freePort();
  const flags = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--requirepass', password];
  const server = spawn(SERVER, flags, { cwd: folderWith(), stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void server.kill('SIGKILL'));
  let log = '';
  server.stdout.on('data', (text) => (log += text));
  await until(() => /ready to accept connections/i.test(log));
  const url = `redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`;
  const client = new Redis(url, { retryStrategy: () => null }).on('error', () => {});
  onTestFinished(() => client.disconnect());
  return { url, port, password, client };
}
