import { modelFamily } from '../../model/family.ts';
import type { Verdict } from '../../record/verdict.ts';
import { blankScenario } from '../../run/scoring/logs.ts';
import { suiteDigest } from '../../scenario/load.ts';
import type { Scenario, SuiteEntry } from '../../scenario/scenario.ts';
import type { RunManifest } from '../../store/manifest.ts';
import { conversationKey } from '../../store/result.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import type { BenchmarkSetup, LogPosition, Trial } from './logged.ts';

const APART = 'Import each on its own, then use: sparring compare';

/** Makes sure that a benchmark's trials are of one run, and describes that run. */
export class Trials {
  readonly #setup: BenchmarkSetup;
  readonly #firstFile: string;
  readonly #tasks = new Map<string, { task: Trial['task']; place: LogPosition }>();
  readonly #files = new Map<string, string>();
  readonly #replicates = new Set<number>();

  constructor(setup: BenchmarkSetup, file: string) {
    this.#setup = setup;
    this.#firstFile = file;
  }

  add(scenario: string, replicate: number, { setup, task, passed }: Trial, place: LogPosition): Verdict {
    const refuse = (problem: string): never => {
      throw new InputError({ ...place, message: `${problem} ${APART}` });
    };
    if (digest(setup) !== digest(this.#setup)) {
      refuse(`These results are of another agent or simulated user than those in ${this.#firstFile}.`);
    }
    const known = this.#tasks.get(scenario);
    if (task && known?.task && known.task.digest !== task.digest) {
      refuse(`Task ${scenario} is not the task of that id in ${known.place.file}.`);
    }
    const key = conversationKey({ scenario, replicate });
    if (this.#files.has(key)) refuse(`Trial ${replicate} of task ${scenario} is in ${this.#files.get(key)} too.`);
    if (!known?.task) this.#tasks.set(scenario, { task, place });
    this.#files.set(key, place.file);
    this.#replicates.add(replicate);

    if (passed === null) return { passed, goal: { outcome: 'undecided', basis: 'imported' }, checks: [] };
    const missing = passed ? undefined : [{ part: 'goal', reason: `${setup.benchmark} gave a reward below 1.` }];
    return { passed, goal: { outcome: passed ? 'pass' : 'fail', basis: 'imported', missing }, checks: [] };
  }

  /** In the order of their ids: results are written as trials finish. */
  scenarios(): SuiteEntry[] {
    const { compare } = new Intl.Collator('en', { numeric: true });
    return [...this.#tasks]
      .sort(([a], [b]) => compare(a, b))
      .map(([id, { task = toTask({ id, goal: 'Not in the results file.' }, id), place }]) => ({ ...task, ...place }));
  }

  describe(system: RunManifest['system']): Partial<RunManifest> {
    const { benchmark, agentModel, userModel, userVersion } = this.#setup;
    const scenarios = this.scenarios();
    const replicates = this.#replicates.size;
    const planned = scenarios.length * replicates;
    const lacking = planned - this.#files.size;
    const info = (model?: string): object => ({ model, family: model && modelFamily({ model }) });
    return {
      suite_digest: suiteDigest(scenarios),
      suite_size: scenarios.length,
      planned,
      replicates,
      first_replicate: [...this.#replicates].reduce((a, b) => Math.min(a, b)) || undefined,
      stopped_because: lacking > 0 ? `The results lack ${lacking} of ${planned} trials.` : undefined,
      system: { ...system, ...info(agentModel) },
      simulated_user: { name: benchmark, provider: benchmark, version: userVersion, ...info(userModel) },
      instrument: {
        simulated_user: userVersion,
        checks: benchmark,
        judges: benchmark,
        fixtures: benchmark,
        clock: 'real',
      },
    };
  }
}

/** A benchmark's task as a scenario. The digest covers all of `source`, so an edited task never pairs with the old. */
export function toTask(
  fields: Pick<Scenario, 'id' | 'goal'> & Partial<Scenario>,
  source: unknown,
): NonNullable<Trial['task']> {
  const scenario = {
    ...blankScenario(fields.id),
    hold_open: true,
    ...fields,
    persona: fields.persona ?? 'A customer.',
  };
  return { scenario, digest: digest(source) };
}
