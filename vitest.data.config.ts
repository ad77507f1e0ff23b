import { defineConfig } from 'vitest/config';
import base from './vitest.config.ts';

export default defineConfig({
  test: {
    ...base.test,
    include: ['tests/data/*.data.ts'],
    globalSetup: ['tests/data/support.ts', 'tests/support/build.ts'],
  },
});
