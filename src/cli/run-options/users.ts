import type { RunExtension } from '../run-extension.ts';

export const users: RunExtension<object> = { options: [], wrap: (next) => next };
