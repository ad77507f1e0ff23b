import { Argument, Option } from 'commander';
import { answering, type CommonFlags, command, findProjectRoot, group, wholeNumber } from '../../command/command.ts';
import { Verbatim } from '../../format/json.ts';
import { listRuns, openRun } from '../../store/runs.ts';
import { readStandards } from '../gate/index.ts';
import { exportLabels } from './export.ts';
import { importLabels } from './import.ts';
import { renderExport, renderImport, renderLabelStatus, renderSettled } from './render.ts';
import { settleDisagreement } from './settlements.ts';
import { labelStatus } from './status.ts';

interface Flags extends CommonFlags {
  criterion?: string;
  release?: string;
  rater?: string;
}

const CRITERIA = "simulated_user_realistic, passed, goal, or a check's id";
const REALISM_EXAMPLE = 'labels export latest --criterion simulated_user_realistic --sample 30 --out realism.csv';
const CALIBRATION_EXAMPLE = 'labels export latest --criterion passed --sample 60 --out verdicts.xlsx';

const exportSheet = command('export', 'Record a sample, and write it as a sheet', REALISM_EXAMPLE, CALIBRATION_EXAMPLE)
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .option('--criterion <name>', `what raters are asked: ${CRITERIA}`, 'passed')
  .option('--sample <n>', 'how many conversations (default: 30 for realism, otherwise 60)', wholeNumber())
  .option('--out <file>', 'a .csv, .tsv or .xlsx file', 'sheet.csv')
  .option('--rater <name>', 'fill in the rater column')
  .option('--release <file>', 'where the minimum realism is set (default: release.yaml)')
  .addOption(new Option('--local', 'changes nothing: labels never leave the project').hideHelp())
  .action(
    answering(async (name: string, flags: Flags & { sample?: number; out: string }) => {
      const root = findProjectRoot(flags);
      const { minimumRealism } = await readStandards(root, flags.release);
      const sheet = await exportLabels(openRun(name, root), { ...flags, minimumRealism });
      return { json: sheet, text: renderExport(sheet) };
    }),
  );

const importSheets = command('import', 'Read filled-in sheets', 'labels import realism.csv', 'labels import *.xlsx')
  .argument('<sheets...>', 'CSV or .xlsx files')
  .option('--rater <name>', 'the rater of sheets that name no one')
  .option('--replace', 'also replace answers that their rater has corrected')
  .action(
    answering(async (files: string[], flags: Flags & { replace?: boolean }) => {
      const imported = await importLabels(findProjectRoot(flags), files, flags.rater, flags);
      return { json: imported, text: renderImport(imported) };
    }),
  );

const status = command('status', 'Show realism, calibration and the disagreements', 'labels status')
  .argument('[run]', 'the run to check the labels against (default: the latest, if there is one)')
  .option('--criterion <name>', `only this one: ${CRITERIA}`)
  .option('--release <file>', 'where the minimums are set (default: release.yaml)')
  .action(
    answering(async (name: string | undefined, flags: Flags) => {
      const root = findProjectRoot(flags);
      const [run] = name === undefined ? listRuns(root) : [openRun(name, root)];
      const standards = await readStandards(root, flags.release);
      const report = labelStatus(root, { run, standards, criterion: flags.criterion });
      const [realism, calibrations] = [report.realism, report.calibrations].map((entries) =>
        entries.map((entry) => ({ ...entry, covers: new Verbatim(entry.covers) })),
      );
      return { json: { ...report, realism, calibrations }, text: renderLabelStatus(report) };
    }),
  );

const settle = command(
  'settle',
  'Decide a conversation on which raters differ',
  'labels settle c0076924b1c29eec6 no --rater ana',
)
  .argument('<id>', "the conversation's id, as labels status gives it")
  .addArgument(
    new Argument('<answer>', 'the answer that counts, or open to take it back').choices(['yes', 'no', 'open']),
  )
  .requiredOption('--rater <name>', 'who decided')
  .option('--note <text>', 'why')
  .action(
    answering(async (id: string, answer: string, flags: Flags & { rater: string; note?: string }) => {
      const passed = answer === 'open' ? undefined : answer === 'yes';
      const settled = settleDisagreement(findProjectRoot(flags), { id, passed, by: flags.rater, note: flags.note });
      return { json: settled, text: renderSettled(settled) };
    }),
  );

export default group(
  'labels',
  'Have people rate the simulated user and the verdicts',
  REALISM_EXAMPLE,
  CALIBRATION_EXAMPLE,
  'labels import realism.csv verdicts.xlsx',
  'labels status',
)
  .addCommand(exportSheet)
  .addCommand(importSheets)
  .addCommand(status)
  .addCommand(settle);
