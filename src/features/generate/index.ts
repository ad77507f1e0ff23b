export { draftKnownFacts, type FactDrafts, type FactOptions } from './facts/draft-facts.ts';
export { type GenerateOptions, generateScenarios } from './generate.ts';
export type { Generation } from './report.ts';
