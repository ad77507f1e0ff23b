import type { StoredRun } from '../../store/stored-run.ts';

/** The tag of a scenario that was drafted from a log in which the user was simulated too. */
export const SIMULATED_ORIGIN = 'simulated-origin';

export interface RealTrafficShare {
  /** The run's scenarios that were drafted from real conversations. A run of logs has no scenarios. */
  anchored: { scenarios: number; of: number };
}

export function computeRealTrafficShare(run: StoredRun): RealTrafficShare {
  let scenarios = 0;
  for (const { scenario } of run.scenarios().values()) {
    if (scenario.origin && !scenario.tags.includes(SIMULATED_ORIGIN)) scenarios++;
  }
  return { anchored: { scenarios, of: run.scenarios().size } };
}
