// Times `sparring runs import` on a generated log. Build first.
// Usage: node bench/import.mjs [--megabytes 1000] [--layout lines|array|sessions] [--turns 8]
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const REPORT_USAGE = `data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))`;
const WORDS = 'my order has not arrived and I would like a refund or an exchange for the blue café chair please'.split(
  ' ',
);

const { megabytes, layout, turns } = parseArgs({
  options: {
    megabytes: { type: 'string', default: '1000' },
    layout: { type: 'string', default: 'lines' },
    turns: { type: 'string', default: '8' },
  },
}).values;
if (!['lines', 'array', 'sessions'].includes(layout)) throw new Error('--layout is lines, array or sessions.');

const sentence = (seed, length) =>
  Array.from({ length }, (_, word) => WORDS[(seed + word * 7) % WORDS.length]).join(' ');

/** OpenAI chat messages, with a tool call in every other turn. */
function conversation(index) {
  const messages = [{ role: 'system', content: sentence(0, 120) }];
  for (let turn = 0; turn < Number(turns); turn++) {
    messages.push({ role: 'user', content: sentence(index + turn, 15) });
    if (turn % 2 === 0) {
      const id = `call_${index}_${turn}`;
      const call = { id, type: 'function', function: { name: 'get_order', arguments: JSON.stringify({ order: id }) } };
      const items = Array.from({ length: 5 }, (_, item) => ({ item, name: sentence(item, 4), price: index % 500 }));
      messages.push({ role: 'assistant', content: null, tool_calls: [call] });
      messages.push({ role: 'tool', tool_call_id: id, content: JSON.stringify({ status: 'sent', items }) });
    }
    messages.push({ role: 'assistant', content: sentence(index - turn + Number(turns), 50) });
  }
  // Entries with a conversation id may be continued by later ones, so they wait in a temporary file.
  return JSON.stringify({ [layout === 'sessions' ? 'conversation_id' : 'id']: `chat-${index}`, messages });
}

function writeLog(file) {
  let count = 0;
  do {
    const batch = Array.from({ length: 100 }, () => conversation(count++));
    appendFileSync(file, layout === 'array' ? `${count > 100 ? ',' : '['}${batch.join()}` : `${batch.join('\n')}\n`);
  } while (statSync(file).size < Number(megabytes) * 1e6);
  if (layout === 'array') appendFileSync(file, ']');
  return count;
}

const folder = mkdtempSync(join(tmpdir(), 'sparring-bench-'));
try {
  const count = writeLog(join(folder, 'log'));
  const size = statSync(join(folder, 'log')).size / 1e6;
  const args = ['--import', REPORT_USAGE, CLI, 'runs', 'import', 'log', '--json', '--project', folder];
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(stderr);
  const { planned, skipped } = JSON.parse(stdout);
  if (planned !== count || skipped.length > 0) throw new Error(`${count} conversations were written, but:\n${stdout}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  const cpuSeconds = (userCPUTime + systemCPUTime) / 1e6;
  console.log(
    `${size.toFixed(0)} MB, ${count} conversations (${layout}): ${(size / seconds).toFixed(0)} MB/s, ` +
      `${(size / cpuSeconds).toFixed(0)} MB per CPU second, peak memory ${(maxRSS / 1024).toFixed(0)} MiB`,
  );
} finally {
  rmSync(folder, { recursive: true });
}
