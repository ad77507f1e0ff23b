import { countOf } from '../../format/numbers.ts';
import { someOf } from '../../format/some-of.ts';
import type { FaultVerdict } from '../../record/verdict.ts';
import type { Tally } from '../../stats/rate.ts';
import { passedOf, type Result } from '../../store/result.ts';
import { indexBy } from '../metrics/index.ts';

/** Of the scored conversations whose scenario has `faults`. A pass that met none says nothing of how the agent copes. */
export interface FaultSummary {
  /** The passes among those in which a fault fired, and among the others. */
  fired: Tally;
  notFired: Tally;
  /** The faults that fired in no conversation of their scenario. */
  neverFired: { scenario: string; tool: string }[];
}

export function summarizeFaults(results: readonly Result[]): FaultSummary | undefined {
  const faultsOf = ({ verdict }: Result): FaultVerdict[] => verdict?.faults ?? [];
  const scored = results.filter((result) => faultsOf(result).length > 0 && passedOf(result) !== null);
  if (scored.length === 0) return undefined;
  const hasFired = (fault?: FaultVerdict): boolean => fault?.outcome === 'fired';
  const tally = (didFire: boolean): Tally => {
    const among = scored.filter((result) => faultsOf(result).some(hasFired) === didFire);
    return { passed: among.filter(passedOf).length, of: among.length };
  };
  const neverFired = [...indexBy(scored, ({ scenario }) => scenario)].flatMap(([scenario, own]) =>
    (own[0]?.verdict?.faults ?? []).flatMap(({ tool }, index) =>
      own.some((result) => hasFired(faultsOf(result)[index])) ? [] : { scenario, tool },
    ),
  );
  return { fired: tally(true), notFired: tally(false), neverFired };
}

export function faultsText(summary: FaultSummary | undefined): string {
  if (!summary) return '';
  const { fired, notFired, neverFired } = summary;
  const never = neverFired.map(({ scenario, tool }) => `${tool} in ${scenario}`);
  const parts = [
    fired.of > 0 && `${countOf(fired)} passed where one fired`,
    notFired.of > 0 && `${countOf(notFired)} passed where none did`,
    never.length > 0 && `never fired: ${someOf(never)}`,
  ];
  return parts.filter(Boolean).join('; ');
}
