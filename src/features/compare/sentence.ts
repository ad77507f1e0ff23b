import { someOf } from '../../format/some-of.ts';
import { changedFiles } from '../../store/sources.ts';
import { counted } from '../../util/text.ts';
import { type Breach, describeBreaches } from '../metrics/breaches.ts';
import { describeConcerns, type ScenarioChange } from './changes.ts';
import type { Mismatch, Pairing, Unpaired } from './pair.ts';
import type { Side } from './side.ts';
import type { Decision } from './verdict.ts';

const MAX_NAMED_FILES = 3;

const MISMATCHES: Record<Mismatch, string> = {
  added: 'only in the candidate',
  removed: 'only in the base',
  edited: 'the scenario was edited',
  simulated_user: 'the simulated user differs',
  checks: 'the checks differ',
  judges: 'the judges differ',
  fixtures: 'the fixtures (tools, hooks or state) differ',
  clock: 'the clock differs',
  reported_model: 'another model answered for the simulated user, the goal check or the judge',
};

export function describeMismatches(differs: readonly Mismatch[]): string {
  return differs.map((mismatch) => MISMATCHES[mismatch]).join(', ');
}

export function describeUnpaired(
  unpaired: readonly Unpaired[],
  paired: number,
  { base, candidate }: Record<'base' | 'candidate', Pick<Side, 'sources'>>,
): string {
  if (unpaired.length === 0) return 'there are no scenarios to pair';
  const causes = describeMismatches([...new Set(unpaired.flatMap(({ differs }) => differs))]);
  const all = counted(unpaired.length + paired, 'scenario');
  const parts = (['fixtures', 'checks'] as const).filter((part) =>
    unpaired.some(({ differs }) => differs.includes(part)),
  );
  const files = [...new Set(parts.flatMap((part) => changedFiles(base, candidate, part)))];
  const named = files.length > 0 ? `; changed: ${someOf(files, MAX_NAMED_FILES)}` : '';
  return `${unpaired.length.toLocaleString('en')} of ${all} cannot be paired (${causes}${named})`;
}

/** What the verdict leaves out, and a reader must know first. */
export function describeAlerts(breaches: readonly Breach[], changes: readonly ScenarioChange[]): string[] {
  const concerns = describeConcerns(changes);
  return [
    ...(breaches.length > 0 ? [`Breach: ${describeBreaches(breaches)}.`] : []),
    ...(concerns ? [`Changed suite: ${concerns}.`] : []),
  ];
}

export function describeDecision(pairing: Pairing, decision: Decision, furtherScenarios: number | undefined): string {
  const { verdict, undecidedBecause, pairs, clusters, gained, lost, unscored } = decision;
  const names = [pairing.base.system.name, pairing.candidate.system.name];
  const [base, candidate] = names[0] === names[1] ? ['the base', 'the candidate'] : names;
  const tasks = clusters === undefined ? '' : ` (${counted(clusters, 'task')}, with variants counted as one)`;
  const among = `${pairing.stoppedEarly ? 'the first ' : ''}${counted(pairs, 'scenario')}${tasks}`;
  const moved = `gained ${gained.toLocaleString('en')} and lost ${lost.toLocaleString('en')} of ${among}`;
  switch (undecidedBecause) {
    case undefined:
      return `${verdict === 'better' ? 'Better' : 'Worse'}: against ${base}, ${candidate} ${moved}, which is more than chance explains.`;
    case 'unpaired':
      return `Not comparable: ${describeUnpaired(pairing.unpaired, pairing.pairs.length, pairing)}.`;
    case 'unscored':
      return `Undecided: ${candidate} ${moved}, but ${counted(unscored, 'unscored conversation')} could change the verdict.`;
    case 'noise_floor':
      return `Undecided: ${candidate} ${moved}, but identical runs have differed by as much.`;
    case 'chance': {
      if (pairs === 0) return 'Undecided: no unedited scenario is on both sides, so there is nothing to test.';
      if (gained + lost === 0) return `Undecided: ${base} and ${candidate} did the same on ${among}.`;
      const outlook =
        furtherScenarios === undefined
          ? ''
          : ` If the difference is real, about ${counted(furtherScenarios, clusters ? 'more task' : 'more scenario')} would settle it.`;
      return `Undecided: against ${base}, ${candidate} ${moved}, which chance could explain.${outlook}`;
    }
  }
}
