export { draftAccepted } from './accepted.ts';
export { deriveScenarios } from './derive.ts';
export { hideFromGit } from './hide.ts';
