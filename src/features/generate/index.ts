export { type GenerateOptions, generateScenarios } from './generate.ts';
export type { Generation } from './report.ts';
