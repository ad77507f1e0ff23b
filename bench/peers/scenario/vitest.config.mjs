// The README's recommended set-up, without its optional reporter.
import { withScenario } from '@langwatch/scenario/integrations/vitest/config';
import { defineConfig } from 'vitest/config';
import { CONCURRENCY } from '../workload.mjs';

export default withScenario(
  defineConfig({ test: { testTimeout: 180_000, ...(CONCURRENCY && { maxConcurrency: CONCURRENCY }) } }),
);
