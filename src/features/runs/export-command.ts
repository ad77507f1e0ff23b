import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Option } from 'commander';
import { type CommonFlags, command, findProjectRoot } from '../../command/command.ts';
import { print } from '../../command/output.ts';
import { toJsonText, Verbatim } from '../../format/json.ts';
import { openRun } from '../../store/runs.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { checkOutputFile, type OutputKind } from '../../util/output-file.ts';
import { exportRun } from './export.ts';
import { exportTraces } from './otlp.ts';

const BATCH_CHARACTERS = 1 << 16;

/** By the names that `--format` takes. `key` names the list in the answer to `--json`. */
const FORMATS = {
  messages: {
    name: 'an export',
    start: /^\{"scenario":".*","replicate":\d+,"ending":"\w+","passed":\w+,"messages":/,
    key: 'conversations',
    linesOf: exportRun,
  },
  otlp: {
    name: 'an OTLP export',
    start:
      /^\{"resourceSpans":\[\{"resource":\{"attributes":\[\{"key":"telemetry.sdk.name","value":\{"stringValue":"sparring"/,
    key: 'traces',
    linesOf: exportTraces,
  },
} satisfies Record<string, OutputKind & { key: string; linesOf(run: StoredRun): Iterable<object> }>;

function* batchesOf(lines: Iterable<object>): Generator<string> {
  let batch = '';
  for (const line of lines) {
    batch += `${JSON.stringify(line)}\n`;
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}

export default command(
  'export',
  "Print a run's conversations as JSON Lines",
  'runs export latest --out run.jsonl',
  'runs export --format otlp --out traces.jsonl',
)
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .option('--out <file>', 'write to a file')
  .addOption(
    new Option('--format <name>', 'chat messages, or OpenTelemetry traces with verdicts')
      .choices(Object.keys(FORMATS))
      .default('messages'),
  )
  .action(
    async (
      name: string,
      { out, format, json, project }: CommonFlags & { out?: string; format: keyof typeof FORMATS },
    ) => {
      const run = openRun(name, findProjectRoot({ project }));
      const { key, linesOf, ...kind } = FORMATS[format];
      if (out) {
        checkOutputFile(out, kind);
        await mkdir(dirname(out), { recursive: true });
        await writeFile(out, batchesOf(linesOf(run)));
      }
      if (json)
        await print(
          `${toJsonText({ runId: run.id, ...(out ? { out } : { [key]: new Verbatim([...linesOf(run)]) }) })}\n`,
        );
      else if (!out) for (const batch of batchesOf(linesOf(run))) await print(batch);
    },
  );
