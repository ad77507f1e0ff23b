import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Baseline, readBaseline } from '../../store/baseline.ts';
import { listRuns } from '../../store/runs.ts';
import { InputError } from '../../util/errors.ts';

// A tool recording of 0.1.0 does not say which code made it, but that release's runs and baselines say which there was.

export type FormerMeasurement = Pick<Baseline, 'system' | 'instrument' | 'sources'>;

export function formerRuns(root: string): FormerMeasurement[] {
  const manifests = [...listRuns(root, { all: true, onUnreadable() {} })].map(({ manifest }) => manifest);
  return manifests.filter(({ sources, simulated_user }) => !sources && simulated_user);
}

export function formerBaselines(root: string): FormerMeasurement[] {
  const files = [root, join(root, 'baselines')]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (name.endsWith('.json') ? join(folder, name) : [])));
  return files.flatMap((file) => {
    try {
      const baseline = readBaseline(file);
      return baseline.sources ? [] : baseline;
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}
