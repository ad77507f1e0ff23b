// What every workload needs: a scratch project, the stand-in server, and whole processes timed from outside.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const BENCH = dirname(fileURLToPath(import.meta.url));
export const CLI = join(BENCH, '../dist/cli.js');

const scratch = mkdtempSync(join(tmpdir(), 'sparring-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** A new folder with these files. Anything but text is written as JSON. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(scratch, 'project-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return folder;
}

/** Runs `work({ url, stats })` beside the stand-in model server, started with these flags. */
export async function withServer(flags, work) {
  const server = spawn(process.execPath, [join(BENCH, '../tests/support/model-server.mjs'), ...flags], {
    stdio: ['ignore', 'pipe', 2],
  });
  try {
    const origin = String(await once(server.stdout, 'data')).trim();
    return await work({ url: `${origin}/v1`, stats: async () => (await fetch(`${origin}/stats`)).json() });
  } finally {
    server.kill();
  }
}

/** Wall time, CPU time and peak memory of `node ...args`. Throws unless it exits with one of `codes`. */
export async function timeNode(args, { cwd, env, codes = [0], input } = {}) {
  const report = join(scratch, 'peak-memory');
  const probe = pathToFileURL(join(BENCH, 'peak-memory.mjs')).href;
  const start = performance.now();
  const child = spawn(process.execPath, ['--import', probe, ...args], {
    cwd,
    env: { ...process.env, ...env, PEAK_MEMORY_FILE: report },
  });
  child.stdin.end(input);
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  const seconds = (performance.now() - start) / 1000;
  if (!codes.includes(code))
    throw new Error(`node ${args.join(' ')} exited with ${code ?? signal}:\n${stderr}${stdout}`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(report, 'utf8'));
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, mebibytes: maxRSS / 1024, stdout };
}

export function timeCli(cwd, args, options) {
  return timeNode([CLI, ...args], { cwd, ...options });
}

/** The middle one, by wall time unless `by` names another figure, of several measurements. */
export async function median(times, measure, by = 'seconds') {
  const results = [];
  for (let round = 0; round < times; round++) results.push(await measure());
  return results.sort((a, b) => a[by] - b[by])[times >> 1];
}

/** Of several rounds that each time the floor and then Sparring, the one with the middle ratio. A machine's speed drifts. */
export function medianBesideFloor(rounds, measureFloor, measure) {
  async function measureBoth() {
    const [floor, ours] = [await measureFloor(), await measure()];
    const ratio = ours.seconds / floor.seconds;
    return { ratio, measured: `${seconds(ours.seconds)}, ${times(ratio)} the floor's ${seconds(floor.seconds)}` };
  }
  return median(rounds, measureBoth, 'ratio');
}

/** The peers' workload as a project: exactly `turns` generated turns against a trivial agent. */
export function tripsProject(count, url, { turns = 8, system = {}, files = {}, goal } = {}) {
  const scenarios = Array.from({ length: count }, (_, index) => ({
    id: `trip-${index}`,
    persona: `Traveller ${index}, a terse Frankfurt sales engineer. Keep each leg under EUR 450.`,
    intent: goal && 'I want to book a flight.',
    goal: goal ?? {
      book_flight: { from: 'FRA', to: 'LIS', depart: '14 April', back: '16 April' },
      book_hotel: { nights: 2 },
    },
  }));
  const simulated_user = { provider: 'openai_compatible', base_url: url, model: 'gpt-4o-mini', max_turns: turns };
  return folderWith({
    'sparring.yaml': { scenarios: 'trips.jsonl', system: { agent: './agent.mjs', simulated_user, ...system } },
    'trips.jsonl': scenarios.map((scenario) => JSON.stringify(scenario)).join('\n'),
    'agent.mjs': `export default ({ message }) => 'Noted: "' + message + '". Anything else?';`,
    ...files,
  });
}

/** The same calls with no harness at all. */
export function timeFloor(count, concurrency, url) {
  const env = { N: count, CONCURRENCY: concurrency, OPENAI_BASE_URL: url };
  return timeNode([join(BENCH, 'peers/floor/floor.mjs'), 'http'], { env });
}

export const seconds = (value) => `${value.toFixed(value < 10 ? 2 : 1)} s`;
export const times = (value) => `${value.toFixed(value < 10 ? 2 : 1)}×`;
export const mebibytes = (value) => `${Math.round(value)} MiB`;
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
