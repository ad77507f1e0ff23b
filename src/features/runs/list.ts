import { passedText } from '../../format/numbers.ts';
import type { RunStatus } from '../../store/manifest.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';

export interface RunListing {
  runId: string;
  created: string;
  status: RunStatus;
  system: string;
  simulatedUser?: string;
  suiteDigest: string;
  planned: number;
  scored: number;
  passed: number;
  /** How it differs from a plain run of the whole suite. */
  kind?: string;
}

/** Reads only the manifest, unless the run never got to write its totals. */
export function toListing(run: StoredRun): RunListing {
  const { id, created, status, system, simulated_user, suite_digest, planned, totals } = run.manifest;
  const { purpose, imported_from, rescored_from, selection } = run.manifest;
  const count = (...outcomes: (boolean | null)[]): number =>
    run.results().filter((result) => outcomes.includes(passedOf(result))).length;
  return {
    runId: id,
    created,
    status,
    system: system.name,
    simulatedUser: simulated_user && (simulated_user.model ?? simulated_user.provider),
    suiteDigest: suite_digest,
    planned,
    ...(totals ?? { scored: count(true, false), passed: count(true) }),
    kind: purpose ?? (rescored_from && 'rescored') ?? (imported_from && 'imported') ?? (selection && 'filtered'),
  };
}

/** Such as "16 of 40 passed, 24 unscored". Logs have no goal, so a pass there says less. */
export function listingText({ passed, scored, planned, simulatedUser, kind }: RunListing): string {
  if (scored === 0) return 'unscored';
  const isLog = kind === 'rescored' && !simulatedUser;
  return `${passedText({ passed, of: scored }, planned - scored)}${isLog ? ' (checks only)' : ''}`;
}
