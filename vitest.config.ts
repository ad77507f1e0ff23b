import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: ['tests/support/build.ts'],
    // Many tests start real processes; the limit only has to catch a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
