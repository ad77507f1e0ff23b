import type { RunExtension } from '../run-extension.ts';

export const reports: RunExtension<object> = { options: [], wrap: (next) => next };
