import { toolsNamed } from '../../check/tools-named.ts';
import { asCutShort } from '../../engine/dropped-attempts.ts';
import { isAgentCall, type RecordEvent } from '../../record/record.ts';
import { passedOf } from '../../store/result.ts';
import type { RunWriter } from '../../store/run-writer.ts';
import { memo } from '../../util/memo.ts';
import type { ResolvedRun } from '../resolve.ts';

/** Verdicts that something later has put in doubt. They wait for the run's end, because one may not be stored yet. */
export class Withdrawals {
  readonly #run: ResolvedRun;
  readonly #byRecord = new Map<string, { reason: string; late: RecordEvent[] }>();
  #unseenCalls: string | undefined;

  constructor(run: ResolvedRun) {
    this.#run = run;
  }

  readonly add = (id: string, reason: string, late: RecordEvent[]): void => {
    memo(this.#byRecord, id, () => ({ reason, late: [] as RecordEvent[] })).late.push(...late);
  };

  /** Withdraws the verdicts that depend on a tool, unless some conversation has shown a call after all. */
  readonly addUnseenCalls = (reason: string): void => {
    this.#unseenCalls = reason;
  };

  store(writer: RunWriter): void {
    if (this.#byRecord.size === 0 && !this.#unseenCalls) return;
    const { rules } = this.#run.project;
    const scenarios = new Map(this.#run.entries.map(({ scenario }) => [scenario.id, scenario]));
    const run = writer.read();
    const isBlind =
      this.#unseenCalls && !run.results().some((result) => run.storedConversation(result).events.some(isAgentCall));
    for (const result of run.results()) {
      const scenario = scenarios.get(result.scenario);
      if (!scenario) continue;
      const record = run.conversation(result);
      const needsCalls = isBlind && toolsNamed(scenario, rules.checkers).length > 0;
      const { reason = needsCalls && this.#unseenCalls, late = [] } = this.#byRecord.get(record.id) ?? {};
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
