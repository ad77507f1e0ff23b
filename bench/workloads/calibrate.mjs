import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { folderWith, median, seconds, timeCli } from '../harness.mjs';

const COUNT = 10_000;

/** Four scenarios in five pass. */
function deskProject() {
  const scenarios = Array.from({ length: COUNT }, (_, n) => ({
    id: `trip-${n}`,
    persona: `Traveller ${n}, a terse sales engineer.`,
    goal: { book: { to: 'LIS' } },
    context: { n },
  }));
  return folderWith({
    'sparring.yaml': {
      scenarios: 'trips.jsonl',
      system: { agent: './agent.mjs', simulated_user: { provider: 'rules', max_turns: 3 } },
    },
    'trips.jsonl': scenarios.map((scenario) => JSON.stringify(scenario)).join('\n'),
    'agent.mjs': `export default ({ messages, context }) => ({
      text: ['Where to?', 'Which day?', 'All set.'][messages.length >> 1],
      toolCalls: messages.length === 5 && context.n % 5 > 0 ? [{ name: 'book', args: { to: 'LIS' }, result: 'ok' }] : [],
    });`,
  });
}

/** The labels reject every failure, and one pass in eight. */
function makeUpLabels(file) {
  const { data } = Papa.parse(readFileSync(file, 'utf8'), { header: true, skipEmptyLines: true });
  const rows = data.map((row) => ({
    ...row,
    passed: Number(row.scenario.slice(5)) % 10 > 1 && !/5$/.test(row.scenario),
    rater: 'made-up',
  }));
  writeFileSync(file, Papa.unparse(rows));
}

export default async function calibrate() {
  const project = deskProject();
  await timeCli(project, ['run']);
  await timeCli(project, ['labels', 'export', '--sample', String(COUNT), '--out', 'sheet.csv']);
  makeUpLabels(join(project, 'sheet.csv'));
  const importing = await median(5, () => timeCli(project, ['labels', 'import', 'sheet.csv']));
  const status = await median(5, () => timeCli(project, ['labels', 'status', '--json']));
  const [{ labelled, corrected }] = JSON.parse(status.stdout).calibrations;
  if (labelled !== COUNT || Math.abs(corrected.rate - 0.7) > 1e-9) {
    throw new Error(`Wrong calibration: ${labelled} labels, corrected to ${corrected.rate}`);
  }
  return [
    ['`labels import`, a sheet of 10,000 labels', importing],
    ['`labels status`, calibrating 10,000 labels', status],
  ].map(([workload, timing]) => ({
    workload,
    measured: seconds(timing.seconds),
    target: 'under 1 s',
    met: timing.seconds < 1,
  }));
}
