export { varyScenarios } from './vary.ts';
