import { parseDuration } from '../config/duration.ts';
import type { JsonObject } from '../util/json.ts';
import type { Scenario, Visit } from './scenario.ts';

// Visits are numbered from 1. The first is the scenario itself, so `visits[0]` is visit 2.

/** A goal, and the visits on which it is judged. */
export interface GoalScope {
  /** Has that goal as its only one. */
  scenario: Scenario;
  from: number;
  to: number;
}

/** One visit, as the user and the stop rules are given it. */
export interface VisitPlan {
  scenario: Scenario;
  facts: JsonObject;
  goalScope: GoalScope;
}

/** Undefined for the first. */
export function findVisit({ visits }: Scenario, number = 1): Visit | undefined {
  return number > 1 ? visits?.[number - 2] : undefined;
}

/** From the start of the first visit to the start of this one. */
export function elapsedMs({ visits = [] }: Scenario, number = 1): number {
  return visits.slice(0, number - 1).reduce((total, { after }) => total + parseDuration(after), 0);
}

/** The number of the first visit by this visit's customer. Visits that give the same `customer` are by one person. */
export function customerOf(scenario: Scenario, number = 1): number {
  const customer = findVisit(scenario, number)?.customer;
  return customer === undefined ? 1 : (scenario.visits?.findIndex((visit) => visit.customer === customer) ?? 0) + 2;
}

export function visitNumbers({ visits = [] }: Scenario): number[] {
  return Array.from({ length: visits.length + 1 }, (_, index) => index + 1);
}

/** Each goal holds until a visit brings its own. */
export function goalScopes(whole: Scenario): GoalScope[] {
  const starts = visitNumbers(whole).filter((number) => number === 1 || findVisit(whole, number)?.goal);
  if (starts.length === 1) return [{ scenario: whole, from: 1, to: Infinity }];
  return starts.map((from, index) => {
    const goal = findVisit(whole, from)?.goal;
    const scenario = { ...whole, visits: undefined, ...(goal && { goal, earlier_goal: undefined }) };
    return { scenario, from, to: (starts[index + 1] ?? Infinity) - 1 };
  });
}

/** `facts` are the first customer's, with what the setup hook added. */
export function planVisit(whole: Scenario, facts: JsonObject, number: number): VisitPlan {
  const goalScope = goalScopes(whole).findLast(({ from }) => from <= number) as GoalScope;
  const visit = findVisit(whole, number);
  if (!visit) return { scenario: whole, facts, goalScope };
  const { opening_utterance, intent, goal, customer, max_turns = whole.max_turns, interruptions = [] } = visit;
  const own = visitNumbers(whole).filter(
    (one) => one <= number && customerOf(whole, one) === customerOf(whole, number),
  );
  const scenario: Scenario = {
    ...whole,
    ...(customer && { persona: customer, instructions: undefined, style_examples: [] }),
    goal: goal ?? intent ?? opening_utterance ?? '',
    intent,
    opening_utterance,
    max_turns,
    interruptions: interruptions.map(({ resumes_goal = true, ...line }) => ({ ...line, resumes_goal })),
    user_calls: visit.user_calls,
    // A prose goal is the first visit's, so no model is asked about it here.
    hold_open: whole.hold_open || (!goal && typeof goalScope.scenario.goal === 'string'),
    constraints: [],
    earlier_goal: undefined,
    pinned: undefined,
    variant: undefined,
    visits: undefined,
  };
  const known = own.map((one) => (one === 1 ? facts : findVisit(whole, one)?.facts));
  return { scenario, facts: Object.assign({}, ...known), goalScope };
}

/** A heading for the first event of a later visit, such as "Visit 2, 1 day later". Empty for any other event. */
export function visitHeading(events: readonly { visit?: number }[], index: number, scenario?: Scenario): string {
  const number = events[index]?.visit;
  if (number === undefined || number === events[index - 1]?.visit) return '';
  const { after, customer } = (scenario && findVisit(scenario, number)) ?? {};
  return [`Visit ${number}`, after && `${after} later`, customer && 'another customer'].filter(Boolean).join(', ');
}
