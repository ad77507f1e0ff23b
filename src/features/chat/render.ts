import { lines, paint, section, table } from '../../format/terminal.ts';
import { describeFacts, intentAt } from '../../scenario/describe.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { planVisit, visitHeading } from '../../scenario/visits.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { JsonObject } from '../../util/json.ts';
import { counted } from '../../util/text.ts';
import { explainVerdict } from '../metrics/index.ts';
import { hasGoal } from '../pin/index.ts';
import { outcomeText } from '../runs/index.ts';

/** What the scenario's user is told. `facts` include those of the setup hook. */
export function renderBrief(scenario: Scenario, facts: JsonObject): string {
  const changesAt = scenario.earlier_goal?.until_turn;
  const rows = [
    ['You are', scenario.persona],
    ['You want', intentAt(scenario, 1)],
    [`From turn ${changesAt}`, changesAt ? intentAt(scenario, changesAt) : ''],
    ['You know', describeFacts(facts).slice(2).replaceAll('\n- ', ', ')],
    ['Directions', scenario.instructions ?? ''],
  ];
  return table(rows.filter(([, text]) => text));
}

/** The heading and the brief of a later visit. `facts` are the first customer's. */
export function renderVisit(whole: Scenario, facts: JsonObject, visit: number): string {
  const plan = planVisit(whole, facts, visit);
  return lines(paint('bold', visitHeading([{ visit }], 0, whole)), renderBrief(plan.scenario, plan.facts));
}

/** A free chat has no goal, so only what it broke is a verdict. */
export function chatOutcome(scenario: Scenario, result: Result): { passed: boolean | null; reasons: string[] } {
  const { verdict } = result;
  const shown = hasGoal(scenario) || !verdict ? verdict : { ...verdict, goal: { ...verdict.goal, missing: [] } };
  return { passed: passedOf(result), reasons: explainVerdict({ ...result, verdict: shown }) };
}

export function renderEnding(scenario: Scenario, result: Result): string {
  const { passed, reasons } = chatOutcome(scenario, result);
  const outcome = hasGoal(scenario) || passed === false ? `${outcomeText(passed)}, ` : '';
  return lines(
    `${paint('bold', scenario.id)}: ${outcome}ended ${result.ending} after ${counted(result.turns, 'turn')}`,
    section(
      passed === false ? 'Why it failed' : 'Not decided',
      reasons.map((reason) => [reason]),
      Infinity,
    ) || false,
  );
}
