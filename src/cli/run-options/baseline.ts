import type { RunExtension } from '../run-extension.ts';

export const baseline: RunExtension<object> = { options: [], wrap: (next) => next };
