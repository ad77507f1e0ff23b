export { type BaselineCheck, runAgainst } from './against.ts';
export { onlyFailed } from './only-failed.ts';
export { findingText, renderBaselineEvidence } from './render.ts';
export { saveBaseline } from './save.ts';
