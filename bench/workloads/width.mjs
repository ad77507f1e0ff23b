// Every command that reads a project or a run, the library and vitest, on one project grown tenfold in three ways.
// CPU time is used, because it changes little on a busy machine. `scenarios generate` and `scenarios import` are in
// writing-scenarios.mjs, and the viewer in viewer.mjs.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { BENCH, CLI, mebibytes, seconds, timeNode, times } from '../harness.mjs';
import { libraryProject } from '../width/project.mjs';

const SMALL = { scenarios: 6, replicates: 1, turns: 6 };
const SHAPES = [
  { name: '1,000 scenarios', grows: 'scenarios', to: 1000 },
  { name: '200 replicates', grows: 'replicates', to: 200 },
  { name: '300 turns', grows: 'turns', to: 300 },
];
const VITEST = join(BENCH, '../node_modules/vitest/vitest.mjs');

function fillSheet(file) {
  const { data } = Papa.parse(readFileSync(file, 'utf8'), { header: true, skipEmptyLines: true });
  writeFileSync(file, Papa.unparse(data.map((row, at) => ({ ...row, passed: at % 9 > 0, rater: 'made-up' }))));
}

async function timeAll(size) {
  const cwd = libraryProject(size);
  const timings = new Map();
  async function time(name, args, options) {
    timings.set(name, await timeNode(args, { cwd, codes: [0, 1, 3], ...options }));
    return timings.get(name).stdout;
  }
  const cli = (name, rest = '', options) => time(name, [CLI, ...`${name} ${rest}`.trim().split(' ')], options);
  const idOf = async (command) => JSON.parse(await command).run_id;

  await cli('scenarios lint');
  await cli('run --dry-run');
  const base = await idOf(cli('run', '--json'));
  await cli('run --save-baseline', `main.json --replicates ${size.replicates}`);
  await cli('run --against', 'main.json --system worse --no-record --junit out.xml --markdown out.md');
  await cli('compare', `${base} latest`);
  await cli('plan', `${base} latest`);
  await cli('gate', `${base} --baseline main.json`);
  await cli('show --turns', base);
  await cli('show', `${base} loan-1`);
  await cli('runs list');
  await cli('runs export', `${base} --out run.jsonl`);
  await cli('runs export --format otlp', `${base} --out traces.jsonl`);
  await cli('runs rescore', base);
  await cli('labels export', `${base} --criterion passed --sample ${size.scenarios * size.replicates} --out sheet.csv`);
  fillSheet(join(cwd, 'sheet.csv'));
  await cli('labels import', 'sheet.csv');
  await cli('labels status', base);
  await cli('simulated-users', base);
  await cli('fork', `${base} loan-1 --search`);
  await cli('scenarios pin', `${base} loan-1 --out pinned.yaml`);
  await cli('chat', 'loan-0', { input: '/auto\n'.repeat(size.turns) });
  await cli('noise', '--runs 2');
  await cli('audit');
  await cli('cassettes show');
  await cli('run --replay', '--system worse');
  await cli('cassettes prune');
  const shards = [await idOf(cli('run --shard', '1/2 --json')), await idOf(cli('run --shard', '2/2 --json'))];
  await cli('runs merge', shards.join(' '));
  const log = await idOf(cli('runs import', 'log.csv --json'));
  await cli('scenarios derive', `${log} --sample ${size.scenarios}`);
  await cli('simulated-users --real', `${log} ${base}`);
  await cli('simulated-users --fit', log);
  await time('the library', ['library.mjs'], { codes: [0] });
  await time('vitest', [VITEST, 'run', '--pool=threads'], { codes: [1] });
  await cli('scenarios vary', '--out variants');
  await cli('init --ci github');
  return timings;
}

export default async function* width() {
  for (const { name, grows, to } of SHAPES) {
    const small = await timeAll({ ...SMALL, [grows]: to / 10 });
    for (const [command, { cpuSeconds, mebibytes: peak }] of await timeAll({ ...SMALL, [grows]: to })) {
      const growth = cpuSeconds / small.get(command).cpuSeconds;
      yield {
        workload: `${name}: ${command}`,
        measured: `${seconds(cpuSeconds)} of CPU, ${mebibytes(peak)}; ${times(growth)} the time at a tenth`,
        target: 'at most 10× the time at a tenth',
        met: growth <= 10,
      };
    }
  }
}
