import { relative } from 'node:path';
import { digest } from '../../base/digest.ts';
import { sum } from '../../stats/descriptive.ts';
import { type NoiseFloor, type NoiseMeasurement, readNoiseFloors } from '../../store/noise-floor.ts';
import type { Side } from './side.ts';

/** The largest difference that identical runs showed on the scenarios being compared. */
export interface Floor {
  scenarios: number;
  share: number;
  users: 'replayed' | 'fresh';
  runs: number;
  file: string;
}

type Measured = Pick<Side, 'system' | 'instrument' | 'replicates' | 'suite_digest'>;

/** The stored floors of these sides' suite, instrument, replicates and system, on its present code if there are any. */
export function storedFloors(root: string, sides: readonly Measured[]): NoiseFloor[] {
  const setup = ({ suite_digest, instrument, replicates, system }: Measured): string =>
    digest([suite_digest, instrument, replicates, system.name]);
  const floors = readNoiseFloors(root).filter((floor) => sides.some((side) => setup(side) === setup(floor)));
  const current = floors.filter(({ system }) => sides.some((side) => side.system.digest === system.digest));
  return current.length > 0 ? current : floors;
}

/** The highest of the floors. `missed` says that the candidate met users or judges that were not replayed. */
export function floorOn(floors: readonly NoiseFloor[], ids: readonly string[], missed: boolean): Floor | undefined {
  const compared = new Set(floors.length > 0 ? ids : []);
  const applied = floors.map(({ replayed, fresh, replicates, file }): Floor => {
    const measurement = missed && fresh ? fresh : replayed;
    const flaky = measurement.flaky.filter(({ id }) => compared.has(id));
    const scenarios = spreadOf({ ...measurement, flaky }) / replicates;
    return {
      scenarios,
      share: scenarios / (ids.length || 1),
      users: measurement === fresh ? 'fresh' : 'replayed',
      runs: measurement.passed.length,
      file: relative(process.cwd(), file),
    };
  });
  return applied.sort((a, b) => b.scenarios - a.scenarios)[0];
}

/** In conversations: the best run's passes less the worst run's. */
export function spreadOf({ passed, flaky }: NoiseMeasurement): number {
  const totals = passed.map((_, run) => sum(flaky, (scenario) => scenario.passed[run] ?? 0));
  return Math.max(0, Math.max(...totals) - Math.min(...totals));
}
