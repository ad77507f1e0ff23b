import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { BENCH, CLI, folderWith, median, seconds } from '../harness.mjs';

const RESULT = /^ {2}(?:still|now|new,) /;
/** Less than anyone takes to read a report and make the next edit. */
const PAUSE_MS = 1000;

/** From saving a file that the travel example's agent imports to the first scenario's result. */
export default async function watch() {
  const cwd = folderWith();
  cpSync(join(BENCH, '../examples/travel'), cwd, { recursive: true, filter: (path) => !path.endsWith('.sparring') });
  const env = { ...process.env, NO_COLOR: '1' };
  const child = spawn(process.execPath, [CLI, 'run', '--watch'], { cwd, env, stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(child, 'close');
  const lines = createInterface({ input: child.stderr })[Symbol.asyncIterator]();
  async function until(pattern) {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      if (pattern.test(line.value)) return;
      if (/^Watching/.test(line.value)) break;
    }
    throw new Error(`The watcher printed no line like ${pattern}.`);
  }
  try {
    await until(/^Watching/);
    let edits = 0;
    const timing = await median(5, async () => {
      await sleep(PAUSE_MS);
      const start = performance.now();
      appendFileSync(join(cwd, 'agent/limits.ts'), `export const edit${++edits} = true;\n`);
      await until(RESULT);
      const first = (performance.now() - start) / 1000;
      await until(/^Watching/);
      return { seconds: first, all: (performance.now() - start) / 1000 };
    });
    return [
      {
        workload: 'run --watch on the travel example, from saving to the first result',
        measured: `${seconds(timing.seconds)}, and ${seconds(timing.all)} to the last`,
        target: '1 s',
        met: timing.seconds <= 1,
      },
    ];
  } finally {
    child.kill();
    await closed;
  }
}
