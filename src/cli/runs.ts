import { group } from '../command/command.ts';
import runsImport from '../features/import/command.ts';
import runsExport from '../features/runs/export-command.ts';
import runsList from '../features/runs/list-command.ts';
import runsRescore from '../features/runs/rescore-command.ts';
import runsMerge from '../features/shards/command.ts';

export default group('runs', 'Work with stored runs', 'runs list', 'runs export latest')
  .addCommand(runsList)
  .addCommand(runsImport)
  .addCommand(runsExport)
  .addCommand(runsRescore)
  .addCommand(runsMerge);
