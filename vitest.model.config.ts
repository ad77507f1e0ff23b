import { defineConfig } from 'vitest/config';

// A model on a laptop takes minutes.
export default defineConfig({ test: { include: ['tests/live/*.live.ts'], testTimeout: 900_000 } });
