import { group } from '../command.ts';
import runsExport from './runs-export.ts';
import runsImport from './runs-import.ts';
import runsList from './runs-list.ts';
import runsMerge from './runs-merge.ts';
import runsRescore from './runs-rescore.ts';

export default group('runs', 'Work with stored runs', 'runs list', 'runs export latest')
  .addCommand(runsList)
  .addCommand(runsImport)
  .addCommand(runsExport)
  .addCommand(runsRescore)
  .addCommand(runsMerge);
