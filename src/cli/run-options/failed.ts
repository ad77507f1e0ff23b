import type { RunExtension } from '../run-extension.ts';

export const failed: RunExtension<object> = { options: [], wrap: (next) => next };
