import type { RunExtension } from '../run-extension.ts';

export const gate: RunExtension<object> = { options: [], wrap: (next) => next };
