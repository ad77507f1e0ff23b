import { someOf } from '../../format/some-of.ts';
import { shorten } from '../../redact/cut.ts';
import { changedFiles } from '../../store/sources.ts';
import { counted, grouped } from '../../util/text.ts';
import { describeBreaches } from '../metrics/index.ts';
import type { BrokenCheck } from './broken-checks.ts';
import { describeConcerns } from './changes.ts';
import type { Comparison } from './compare.ts';
import type { Crashes } from './crashes.ts';
import type { Mismatch, Pairing, Unpaired } from './pair.ts';
import type { Side } from './side.ts';
import type { Decision } from './verdict.ts';

const MAX_NAMED = 3;

const MISMATCHES: Record<Mismatch, string> = {
  added: 'only in the candidate',
  removed: 'only in the base',
  edited: 'the scenario was edited',
  simulated_user: 'the simulated user differs',
  checks: 'the checks differ',
  judges: 'the judges differ',
  fixtures: 'the fixtures (tools, hooks or state) differ',
  clock: 'the clock differs',
  middleware: 'the middleware differs',
  adapter: 'only one side used an adapter in code',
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
  const named = files.length > 0 ? `; changed: ${someOf(files, MAX_NAMED)}` : '';
  return `${grouped(unpaired.length)} of ${all} cannot be paired (${causes}${named})`;
}

/** What the verdict leaves out, and a reader must know first. */
export function describeAlerts(found: Pick<Comparison, 'crashes' | 'breaches' | 'brokenChecks' | 'changes'>): string[] {
  const { crashes, breaches, brokenChecks, changes } = found;
  const concerns = describeConcerns(changes);
  const [worst] = brokenChecks;
  const others = brokenChecks.slice(1).map(({ check }) => check);
  const more = others.length > 0 ? ` Also broken: ${someOf(others, MAX_NAMED)}.` : '';
  return [
    ...(breaches.length > 0 ? [`Breach: ${describeBreaches(breaches)}.`] : []),
    ...(crashes ? [describeCrashes(crashes)] : []),
    ...(worst ? [`Broken check: ${worst.check} ${brokenCheckText(worst)}.${more}`] : []),
    ...(concerns ? [`Changed suite: ${concerns}.`] : []),
  ];
}

function describeCrashes({ side, count, of, error }: Crashes): string {
  const cause = error ? `, first with: ${shorten(error, 200).replace(/\.$/, '')}` : '';
  return `Agent error: the ${side} crashed in ${grouped(count)} of ${counted(of, 'conversation')}${cause}.`;
}

export function brokenCheckText({ base, candidate }: BrokenCheck): string {
  const failures = `${grouped(base.of - base.passed)} of ${grouped(base.of)}`;
  const before = base.of > 0 ? `and in ${failures} before` : 'and was not exercised before';
  return `fails in ${grouped(candidate.of - candidate.passed)} of ${counted(candidate.of, 'conversation')} now, ${before}`;
}

export function verdictText({ verdict, comparable }: Pick<Comparison, 'verdict' | 'comparable'>): string {
  return comparable ? { better: 'Better', worse: 'Worse', undecided: 'Undecided' }[verdict] : 'Not comparable';
}

export function explainDecision(pairing: Pairing, decision: Decision, furtherScenarios: number | undefined): string {
  const { undecidedBecause, pairs, clusters, gained, lost, unscored } = decision;
  const names = [pairing.base.system.name, pairing.candidate.system.name];
  const [base, candidate] = names[0] === names[1] ? ['the base', 'the candidate'] : names;
  const tasks = clusters === undefined ? '' : ` (${counted(clusters, 'task')}, with variants counted as one)`;
  const among = `${pairing.stoppedEarly ? 'the first ' : ''}${counted(pairs, 'scenario')}${tasks}`;
  const moved = `${candidate} gained ${grouped(gained)} and lost ${grouped(lost)} of ${among}`;
  switch (undecidedBecause) {
    case undefined:
      return `against ${base}, ${moved}, which is more than chance explains.`;
    case 'unpaired':
      return `${describeUnpaired(pairing.unpaired, pairing.pairs.length, pairing)}.`;
    case 'unscored':
      if (pairs === 0)
        return `no scenario has a verdict on both sides, because of ${counted(unscored, 'unscored conversation')}.`;
      return `${moved}, but ${counted(unscored, 'unscored conversation')} could change the verdict.`;
    case 'noise_floor':
      return `${moved}, but identical runs have differed by as much.`;
    case 'chance': {
      if (pairs === 0)
        return 'no unedited scenario is in both the base and the candidate, so there is nothing to test.';
      if (gained + lost === 0) return `${base} and ${candidate} passed equally often in each of ${among}.`;
      const further = furtherScenarios && counted(furtherScenarios, clusters ? 'more task' : 'more scenario');
      const outlook = further ? ` If the difference is real, about ${further} would settle it.` : '';
      return `against ${base}, ${moved}, which chance could explain.${outlook}`;
    }
  }
}
