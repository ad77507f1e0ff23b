import type { RunExtension } from '../run-extension.ts';

export const budget: RunExtension<object> = { options: [], wrap: (next) => next };
