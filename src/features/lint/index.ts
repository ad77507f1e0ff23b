export { type LintReport, lintScenarios } from './lint.ts';
export { loadPartially } from './load-partially.ts';
