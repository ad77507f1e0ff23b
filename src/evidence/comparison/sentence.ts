import { counted } from '../../base/text.ts';
import type { Mismatch, Pairing, Unpaired } from './pair.ts';
import type { Decision } from './verdict.ts';

const MISMATCHES: Record<Mismatch, string> = {
  added: 'only in the candidate',
  removed: 'only in the base',
  edited: 'the scenario was edited',
  simulated_user: 'the simulated user differs',
  checks: 'the checks differ',
  judges: 'the judges differ',
  fixtures: 'the fixtures (tools, hooks or state) differ',
  clock: 'the clock differs',
};

export function describeMismatches(differs: readonly Mismatch[]): string {
  return differs.map((mismatch) => MISMATCHES[mismatch]).join(', ');
}

export function describeUnpaired(unpaired: readonly Unpaired[], paired: number): string {
  if (unpaired.length === 0) return 'there are no scenarios to pair';
  const causes = describeMismatches([...new Set(unpaired.flatMap(({ differs }) => differs))]);
  const all = counted(unpaired.length + paired, 'scenario');
  return `${unpaired.length.toLocaleString('en')} of ${all} cannot be paired (${causes})`;
}

export function sentenceOf(pairing: Pairing, decision: Decision, furtherScenarios: number | undefined): string {
  const { verdict, undecidedBecause, pairs, gained, lost, unscored } = decision;
  const names = [pairing.base.system.name, pairing.candidate.system.name];
  const [base, candidate] = names[0] === names[1] ? ['the base', 'the candidate'] : names;
  const among = `${pairing.stoppedEarly ? 'the first ' : ''}${counted(pairs, 'scenario')}`;
  const moved = `gained ${gained.toLocaleString('en')} and lost ${lost.toLocaleString('en')} of ${among}`;
  switch (undecidedBecause) {
    case undefined:
      return `${verdict === 'better' ? 'Better' : 'Worse'}: against ${base}, ${candidate} ${moved}, which is more than chance explains.`;
    case 'unpaired':
      return `Not comparable: ${describeUnpaired(pairing.unpaired, pairing.pairs.length)}.`;
    case 'unscored':
      return `Undecided: ${candidate} ${moved}, but ${counted(unscored, 'unscored conversation')} could change the verdict.`;
    case 'noise_floor':
      return `Undecided: ${candidate} ${moved}, but identical runs have differed by as much.`;
    case 'chance': {
      if (gained + lost === 0) return `Undecided: ${base} and ${candidate} did the same on ${among}.`;
      const outlook =
        furtherScenarios === undefined
          ? ''
          : ` If the difference is real, about ${counted(furtherScenarios, 'more scenario')} would settle it.`;
      return `Undecided: against ${base}, ${candidate} ${moved}, which chance could explain.${outlook}`;
    }
  }
}
