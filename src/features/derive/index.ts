export { deriveScenarios } from './derive.ts';
