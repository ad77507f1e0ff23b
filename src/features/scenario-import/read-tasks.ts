import { readTable } from '../../config/table.ts';
import { readText } from '../../config/text.ts';
import { GOLDEN_COLUMNS, PEER_FORMATS, type PeerFormat, peerFormatOf } from '../../scenario/peer-format.ts';
import { InputError } from '../../util/errors.ts';
import { readAdk } from './formats/adk.ts';
import { readGolden } from './formats/deepeval.ts';
import { readPromptfoo } from './formats/promptfoo.ts';
import { readPythonTasks } from './formats/python-tasks.ts';
import { readTau2, readTauBench } from './formats/tau.ts';
import { checkCount, readItems } from './read-items.ts';
import type { ImportTarget } from './target.ts';
import type { Task } from './task.ts';

type Reader = (items: readonly unknown[], path: string, target: ImportTarget) => Task[] | Promise<Task[]>;

const READERS: Record<PeerFormat, Reader> = {
  promptfoo: readPromptfoo,
  deepeval: (items) => items.map(readGolden),
  'tau-bench': (items, _path, target) => readTauBench(items, target),
  tau2: (items, _path, target) => readTau2(items, target),
  adk: readAdk,
};

/** The tests in another tool's file. Messages call the file `name`. */
export async function readTasks(
  path: string,
  name: string,
  target: ImportTarget,
): Promise<{ format: PeerFormat; tasks: Task[] }> {
  const items = await readEntries(path, name);
  const [format, other] = new Set(items.flatMap((item) => peerFormatOf(item) ?? []));
  if (!format) {
    const known = "promptfoo's simulated-user tests, DeepEval's conversational goldens, tau-bench or tau2-bench tasks";
    const message = `This holds none of ${known}, or an ADK eval set. For logs, use: sparring runs import`;
    throw new InputError({ file: name, message });
  }
  if (other) {
    const message = `This holds both ${PEER_FORMATS[format]} and ${PEER_FORMATS[other]}. Split it.`;
    throw new InputError({ file: name, message });
  }
  checkCount(items.length);
  const tasks = await READERS[format](items, path, target);
  checkCount(tasks.length);
  return { format, tasks };
}

async function readEntries(path: string, name: string): Promise<unknown[]> {
  if (/\.py$/i.test(path)) return [readPythonTasks(readText(path, name), name)].flat();
  if (!/\.[ct]sv$/i.test(path)) return readItems(path, name);
  const { columns, rows } = await readTable(path, GOLDEN_COLUMNS, name);
  const keyOf = (column: string): string => column.replace(/(?<=[a-z])(?=[A-Z])|[ -]+/g, '_').toLowerCase();
  return rows.map((row) => Object.fromEntries(columns.map((column) => [keyOf(column), row.get(column) || undefined])));
}
