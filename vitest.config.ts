import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: ['tests/support/build.ts'],
    // Half of the time goes in waiting for processes and servers.
    maxWorkers: availableParallelism() + 1,
    // Many tests start real processes; the limit only has to catch a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
