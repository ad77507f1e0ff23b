// Usage: npm run bench [-- WORKLOAD...]. Prints a Markdown table.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { BENCH } from './harness.mjs';

const all = readdirSync(join(BENCH, 'workloads')).map((file) => file.replace(/\.mjs$/, ''));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no workload "${unknown}". Choose from: ${all.join(', ')}.`);

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0].model}\n`);
console.log('| Workload | Measured | Target | Met |\n|---|---|---|---|');
for (const name of asked.length > 0 ? asked : all) {
  const { default: workload } = await import(`./workloads/${name}.mjs`);
  for (const row of await workload()) {
    console.log(`| ${row.workload} | ${row.measured} | ${row.target} | ${row.met ? 'yes' : '**no**'} |`);
  }
}
