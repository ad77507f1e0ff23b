// N=2000 holds that many conversations in place of 100,000, to try it out.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  BENCH,
  counted,
  folderWith,
  mebibytes,
  seconds,
  timeCli,
  times,
  tripsProject,
  withServer,
} from '../harness.mjs';

const CONVERSATIONS = Number(process.env.N ?? 100_000);
const REPLICATES = 10;
const TURNS = 8;

async function narrowServer() {
  const [count, slots, latency] = [40, 4, 200];
  const ideal = (count * TURNS * latency) / slots / 1000;
  return withServer(['--latency', String(latency), '--max-concurrent', String(slots)], async ({ url, stats }) => {
    const run = await timeCli(tripsProject(count, url), ['run', '--json'], { codes: [0, 3] });
    const { scored } = JSON.parse(run.stdout);
    const { ok, overLimit = 0 } = (await stats()).outcomes;
    if (scored === count && ok !== count * TURNS) throw new Error(`Expected ${count * TURNS} answers, not ${ok}.`);
    return {
      workload: `${count} scenarios at ${latency} ms, server allows ${slots} at once`,
      measured: `${seconds(run.seconds)}, ${times(run.seconds / ideal)} the ideal; ${count - scored} unscored; ${counted(overLimit, 'call')} refused`,
      target: `1.2× the ideal ${ideal} s, nothing unscored`,
      met: run.seconds <= 1.2 * ideal && scored === count,
    };
  });
}

function hold(conversations) {
  const scenarios = Math.ceil(conversations / REPLICATES);
  const count = scenarios * REPLICATES;
  return withServer([], async ({ url, stats }) => {
    const args = ['run', '--replicates', String(REPLICATES), '--concurrency', '32'];
    const run = await timeCli(tripsProject(scenarios, url), args);
    const { requests } = await stats();
    if (requests !== count * TURNS)
      throw new Error(`Expected ${count * TURNS} model calls, but ${requests} were made.`);
    return { ...run, count, each: (run.seconds * 1000) / count };
  });
}

async function growth() {
  const [small, large] = [await hold(CONVERSATIONS / 10), await hold(CONVERSATIONS)];
  const atSmall = `at ${small.count.toLocaleString('en')}`;
  return [
    {
      workload: `${counted(large.count, 'conversation')}, ${REPLICATES} to a scenario`,
      measured: `${large.each.toFixed(2)} ms each, ${times(large.each / small.each)} the ${small.each.toFixed(2)} ms ${atSmall}`,
      target: `1.3× the time ${atSmall}`,
      met: large.each <= 1.3 * small.each,
    },
    {
      workload: 'The same, peak memory',
      measured: `${mebibytes(large.mebibytes)}; ${mebibytes(small.mebibytes)} ${atSmall}`,
      target: 'under 300 MiB',
      met: large.mebibytes < 300,
    },
  ];
}

/** Space on disk, as `du` counts it, of what a user's `npm install` brings. */
function installedSize() {
  const folder = folderWith({ 'package.json': { private: true } });
  const exec = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });
  exec(join(BENCH, '..'), 'npm', 'pack', '--pack-destination', folder);
  const tarball = readdirSync(folder).find((name) => name.endsWith('.tgz'));
  exec(folder, 'npm', 'install', '--no-audit', '--no-fund', `./${tarball}`);
  exec(folder, process.execPath, 'node_modules/sparring/dist/cli.js', '--help');
  const peer = ['bullmq', 'vitest'].find((name) => existsSync(join(folder, 'node_modules', name)));
  if (peer) throw new Error(`The optional peer ${peer} was installed.`);
  const size = Number.parseInt(exec(folder, 'du', '-sk', 'node_modules'), 10) / 1024;
  return {
    workload: 'Installed size, without optional peers',
    measured: `${size.toFixed(1)} MiB on disk`,
    target: 'under 40 MiB',
    met: size < 40,
  };
}

async function manyScenarios() {
  const count = CONVERSATIONS / 5;
  const run = await withServer([], ({ url }) => timeCli(tripsProject(count, url), ['run', '--concurrency', '32']));
  return {
    workload: `${counted(count, 'scenario')}, peak memory`,
    measured: mebibytes(run.mebibytes),
    target: 'under 250 MiB',
    met: run.mebibytes < 250,
  };
}

export default async function* limits() {
  yield await narrowServer();
  yield* await growth();
  yield await manyScenarios();
  yield installedSize();
}
