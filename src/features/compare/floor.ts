import { relative } from 'node:path';
import { sameAgent } from '../../store/sources.ts';
import { computeSuiteIdentity } from '../metrics/index.ts';
import { computeSpread, type NoiseFloor, readNoiseFloors } from '../noise/index.ts';
import { instrumentChanges } from './pair.ts';
import type { Side } from './side.ts';

/** The largest difference that identical runs showed on the scenarios being compared. */
export interface Floor {
  scenarios: number;
  share: number;
  users: 'replayed' | 'fresh';
  runs: number;
  file: string;
}

type Measured = Omit<Side, 'name' | 'status' | 'scenarios'>;

/** The stored floors with a side's suite, instrument, replicates and system. Those of the same agent code are preferred. */
export function storedFloors(root: string, sides: readonly Measured[]): NoiseFloor[] {
  const floors = readNoiseFloors(root).filter((floor) => sides.some((side) => hasSameSetup(floor, side)));
  const current = floors.filter((floor) => sides.some((side) => sameAgent(floor, side)));
  return current.length > 0 ? current : floors;
}

function hasSameSetup(floor: NoiseFloor, side: Measured): boolean {
  if (floor.replicates !== side.replicates || floor.system.name !== side.system.name) return false;
  if (instrumentChanges(floor, side).length > 0) return false;
  if (floor.suite_digest === side.suite_digest) return true;
  return side.run !== undefined && (floor.suite_identity ?? floor.suite_digest) === computeSuiteIdentity(side.run);
}

/** The highest of the floors. `missed` says that the candidate met users or judges that were not replayed. */
export function floorOn(floors: readonly NoiseFloor[], ids: readonly string[], missed: boolean): Floor | undefined {
  const compared = new Set(floors.length > 0 ? ids : []);
  const applied = floors.map(({ replayed, fresh, replicates, file }): Floor => {
    const measurement = missed && fresh ? fresh : replayed;
    const flaky = measurement.flaky.filter(({ id }) => compared.has(id));
    const scenarios = computeSpread({ ...measurement, flaky }) / replicates;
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
