import { fitsName } from '../../check/names.ts';
import { toolsNamed } from '../../check/tools-named.ts';
import { asCutShort } from '../../engine/dropped-attempts.ts';
import { isAgentCall, type RecordEvent } from '../../record/record.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { passedOf } from '../../store/result.ts';
import type { RunWriter } from '../../store/run-writer.ts';
import { memo } from '../../util/memo.ts';
import type { ResolvedRun } from '../resolve.ts';

/** Verdicts that something later has put in doubt. They wait for the run's end, because one may not be stored yet. */
export class Withdrawals {
  readonly #run: ResolvedRun;
  readonly #byRecord = new Map<string, { reason: string; late: RecordEvent[] }>();
  #toolsMet: Set<string> | undefined;

  constructor(run: ResolvedRun) {
    this.#run = run;
  }

  readonly add = (id: string, reason: string, late: RecordEvent[]): void => {
    memo(this.#byRecord, id, () => ({ reason, late: [] as RecordEvent[] })).late.push(...late);
  };

  readonly setToolsMet = (names: readonly string[]): void => {
    this.#toolsMet = new Set(names);
  };

  store(writer: RunWriter): void {
    const { entries, project } = this.#run;
    if (this.#byRecord.size === 0 && !(this.#toolsMet && entries.some(({ scenario }) => this.#findUnmetTool(scenario))))
      return;
    const { rules } = project;
    const scenarios = new Map(entries.map(({ scenario }) => [scenario.id, scenario]));
    const run = writer.read();
    // The agent may report calls too, and a resumed run has earlier ones.
    for (const result of this.#toolsMet ? run.results() : [])
      for (const { name } of run.storedConversation(result).events.filter(isAgentCall)) this.#toolsMet?.add(name);
    for (const result of run.results()) {
      const scenario = scenarios.get(result.scenario);
      if (!scenario) continue;
      const record = run.conversation(result);
      // Any call may have run a sub-agent. Without one, an agent that is seen to have tools has not reached for them.
      const mayHideCalls = this.#toolsMet?.size === 0 || record.events.some(isAgentCall);
      const unmet = mayHideCalls && this.#findUnmetTool(scenario);
      const { reason = unmet && neverOffered(unmet), late = [] } = this.#byRecord.get(record.id) ?? {};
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

  #findUnmetTool(scenario: Scenario): string | undefined {
    if (!this.#toolsMet) return undefined;
    const { rules, tools } = this.#run.project;
    const known = [...this.#toolsMet, ...Object.keys(tools)];
    return toolsNamed(scenario, rules.checkers).find(({ tool }) => !known.some((name) => fitsName(tool, name)))?.tool;
  }
}

function neverOffered(tool: string): string {
  return `No request through system.model_proxy offered the model ${tool} in this run, so it may be behind a client with an address of its own. Check the name, and look for such a client. If there is none, set model_proxy.sees_all: true.`;
}
