export { draftAccepted } from './accepted.ts';
export { deriveScenarios } from './derive.ts';
export { UNKNOWN_GOAL } from './draft.ts';
export { isValueField } from './goal.ts';
export { hideFromGit } from './hide.ts';
export { isKnownKey } from './privacy/fields.ts';
export { asksForAction } from './writes.ts';
