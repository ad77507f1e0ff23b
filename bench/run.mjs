// Usage: npm run bench [-- WORKLOAD...]. Prints a Markdown table, and exits 1 if a workload could not be measured.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { BENCH } from './harness.mjs';

/** The headline figures come first, then the rest by name. */
const FIRST = ['peers', 'costs', 'floor', 'limits'];

const found = readdirSync(join(BENCH, 'workloads')).flatMap((file) => /^(.+)\.mjs$/.exec(file)?.[1] ?? []);
const all = [...new Set([...FIRST, ...found.sort()])];
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no workload "${unknown}". Choose from: ${all.join(', ')}.`);
  process.exit(2);
}

function print({ workload, measured, target, met }) {
  const verdict = target === undefined ? '' : met === undefined ? 'not measured' : met ? 'yes' : '**no**';
  console.log(
    `| ${[workload, measured, target ?? '', verdict].map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`,
  );
}

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0].model}\n`);
console.log('| Workload | Measured | Target | Met |\n|---|---|---|---|');
for (const name of asked.length > 0 ? asked : all) {
  try {
    const { default: workload } = await import(`./workloads/${name}.mjs`);
    for await (const row of await workload()) print(row);
  } catch (error) {
    console.error(error);
    print({ workload: name, measured: `Failed: ${String(error.message).split('\n')[0]}`, target: '' });
    process.exitCode = 1;
  }
}
