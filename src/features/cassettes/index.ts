export { pruneCassettes } from './prune.ts';
