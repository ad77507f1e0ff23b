import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type CommonFlags, command, findProjectRoot } from '../../command/command.ts';
import { print } from '../../command/output.ts';
import { toJsonText, Verbatim } from '../../format/json.ts';
import { openRun } from '../../store/runs.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { checkOutputFile, type OutputKind } from '../../util/output-file.ts';
import { exportRun } from './conversation.ts';

const BATCH_CHARACTERS = 1 << 16;
const EXPORT: OutputKind = {
  name: 'an export',
  start: /^\{"scenario":".*","replicate":\d+,"ending":"\w+","passed":\w+,"messages":/,
};

function* batchesOf(run: StoredRun): Generator<string> {
  let batch = '';
  for (const conversation of exportRun(run)) {
    batch += `${JSON.stringify(conversation)}\n`;
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}

export default command('export', "Print a run's conversations as JSON Lines", 'runs export latest --out run.jsonl')
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .option('--out <file>', 'write to a file')
  .action(async (name: string, { out, json, project }: CommonFlags & { out?: string }) => {
    const run = openRun(name, findProjectRoot({ project }));
    if (out) {
      checkOutputFile(out, EXPORT);
      await mkdir(dirname(out), { recursive: true });
      await writeFile(out, batchesOf(run));
    }
    if (json)
      await print(
        `${toJsonText({ runId: run.id, ...(out ? { out } : { conversations: new Verbatim([...exportRun(run)]) }) })}\n`,
      );
    else if (!out) for (const batch of batchesOf(run)) await print(batch);
  });
