import { asCutShort } from '../../engine/dropped-attempts.ts';
import type { RecordEvent } from '../../record/record.ts';
import { passedOf } from '../../store/result.ts';
import type { RunWriter } from '../../store/run-writer.ts';
import { memo } from '../../util/memo.ts';
import type { ResolvedRun } from '../resolve.ts';

/** Verdicts that something later has put in doubt. They wait for the run's end, because one may not be stored yet. */
export class Withdrawals {
  readonly #run: ResolvedRun;
  readonly #byRecord = new Map<string, { reason: string; late: RecordEvent[] }>();

  constructor(run: ResolvedRun) {
    this.#run = run;
  }

  readonly add = (id: string, reason: string, late: RecordEvent[]): void => {
    memo(this.#byRecord, id, () => ({ reason, late: [] as RecordEvent[] })).late.push(...late);
  };

  store(writer: RunWriter): void {
    const { entries, project } = this.#run;
    if (this.#byRecord.size === 0) return;
    const { rules } = project;
    const scenarios = new Map(entries.map(({ scenario }) => [scenario.id, scenario]));
    const run = writer.read();
    for (const result of run.results()) {
      const scenario = scenarios.get(result.scenario);
      if (!scenario) continue;
      const record = run.conversation(result);
      const { reason, late = [] } = this.#byRecord.get(record.id) ?? {};
      if (!reason || (passedOf(result) === null && late.length === 0)) continue;
      const events = [...record.events, ...late];
      const unscored = asCutShort(
        { ...record, events, ending: 'infrastructure_error', error: reason, error_code: 'withdrawn' },
        scenario,
        rules,
      );
      // A breach that a judge has found stays one.
      const judged = result.verdict?.checks.filter(({ judged, outcome }) => judged && outcome === 'fail') ?? [];
      const others = unscored.verdict.checks.filter(({ id }) => !judged.some((check) => check.id === id));
      writer.withdraw(result, unscored.record, { ...unscored.verdict, checks: [...others, ...judged] });
    }
  }
}
