export { lintScenarios } from './lint.ts';
