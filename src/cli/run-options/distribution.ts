import type { RunExtension } from '../run-extension.ts';

export const distribution: RunExtension<object> = { options: [], wrap: (next) => next };
