// Usage: node bench/import.mjs [MEGABYTES] [lines|array|sessions] [TURNS]. Times `runs import` on a generated log.
import { appendFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { folderWith, timeCli } from './harness.mjs';

const WORDS = 'my order has not arrived and I would like a refund or an exchange for the blue café chair please'.split(
  ' ',
);

const sentence = (seed, length) =>
  Array.from({ length }, (_, word) => WORDS[(seed + word * 7) % WORDS.length]).join(' ');

/** OpenAI chat messages, with a tool call in every other turn. */
function conversation(index, { layout, turns }) {
  const messages = [{ role: 'system', content: sentence(0, 120) }];
  for (let turn = 0; turn < turns; turn++) {
    messages.push({ role: 'user', content: sentence(index + turn, 15) });
    if (turn % 2 === 0) {
      const id = `call_${index}_${turn}`;
      const call = { id, type: 'function', function: { name: 'get_order', arguments: JSON.stringify({ order: id }) } };
      const items = Array.from({ length: 5 }, (_, item) => ({ item, name: sentence(item, 4), price: index % 500 }));
      messages.push({ role: 'assistant', content: null, tool_calls: [call] });
      messages.push({ role: 'tool', tool_call_id: id, content: JSON.stringify({ status: 'sent', items }) });
    }
    messages.push({ role: 'assistant', content: sentence(index - turn + turns, 50) });
  }
  // Entries with a conversation id may be continued by later ones, so they wait in a temporary file.
  return JSON.stringify({ [layout === 'sessions' ? 'conversation_id' : 'id']: `chat-${index}`, messages });
}

function writeLog(file, { megabytes, layout, turns }) {
  let count = 0;
  do {
    const batch = Array.from({ length: 100 }, () => conversation(count++, { layout, turns }));
    appendFileSync(file, layout === 'array' ? `${count > 100 ? ',' : '['}${batch.join()}` : `${batch.join('\n')}\n`);
  } while (statSync(file).size < megabytes * 1e6);
  if (layout === 'array') appendFileSync(file, ']');
  return count;
}

/** One row of the benchmark's table. */
export async function timeImport(megabytes = 1000, layout = 'lines', turns = 8) {
  if (!['lines', 'array', 'sessions'].includes(layout)) throw new Error('The layout is lines, array or sessions.');
  const folder = folderWith();
  const count = writeLog(join(folder, 'log'), { megabytes: Number(megabytes), layout, turns: Number(turns) });
  const size = statSync(join(folder, 'log')).size / 1e6;
  const { seconds, mebibytes, stdout } = await timeCli(folder, ['runs', 'import', 'log', '--json', '--project', '.']);
  rmSync(folder, { recursive: true });
  const { planned, skipped } = JSON.parse(stdout);
  if (planned !== count || skipped.length > 0) throw new Error(`${count} conversations were written, but:\n${stdout}`);
  return {
    workload: `Importing ${size.toFixed(0)} MB, ${count.toLocaleString('en')} conversations (${layout})`,
    measured: `${(size / seconds).toFixed(0)} MB/s, ${mebibytes.toFixed(0)} MiB`,
    target: '80 MB/s, under 250 MiB',
    met: size / seconds >= 80 && mebibytes < 250,
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { workload, measured } = await timeImport(...process.argv.slice(2));
  console.log(`${workload}: ${measured}`);
}
