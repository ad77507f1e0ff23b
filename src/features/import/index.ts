export { importRun } from './import-run.ts';
