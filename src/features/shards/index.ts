export { mergeRuns } from './merge.ts';
export { openShards } from './shards.ts';
