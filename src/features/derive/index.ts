export { draftAccepted } from './accepted.ts';
export { deriveScenarios } from './derive.ts';
export { hideFromGit } from './hide.ts';
export { asksForAction, isShort, isValueField } from './goal.ts';
export { isKnownKey } from './privacy/fields.ts';
