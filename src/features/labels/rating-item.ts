import type { Ending } from '../../record/ending.ts';
import { describeFault } from '../../record/injected-fault.ts';
import { resultText } from '../../record/messages.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { resolveFacts } from '../../record/record.ts';
import { describeFacts, describeGoal } from '../../scenario/describe.ts';
import type { Goal, Scenario } from '../../scenario/scenario.ts';
import { visitHeading } from '../../scenario/visits.ts';
import { conversationKey } from '../../store/result.ts';
import { listRuns } from '../../store/runs.ts';
import { checkIdOf, REALISM } from '../metrics/index.ts';
import { readProjectWideChecks } from './declared.ts';
import { hasId, resultsByKey } from './item-id.ts';
import { describeRequirements } from './requirements.ts';
import type { LabelSample, SampleItem } from './samples.ts';
import { coversSuite } from './scope.ts';

export interface RatedLine {
  speaker: 'user' | 'agent' | 'tool' | 'backend' | 'visit';
  text: string;
  /** The name that a tool's line starts with. */
  tool?: string;
}

/** All that a rater may see. It never has a verdict or a label, and has the ending only for realism. */
export interface RatingItem {
  id: string;
  scenario: string;
  replicate: number;
  persona?: string;
  goal?: string;
  /** What only the user knew. */
  knows?: string;
  /** Who came in each later visit, and what for. */
  laterVisits: string[];
  /** What the agent had to keep to, where that is part of the question. */
  requirements: string[];
  conversation: RatedLine[];
  ending?: Ending;
}

export type UserDescription = Pick<RatingItem, 'persona' | 'goal' | 'knows'>;

export function questionFor(criterion: string): string {
  if (criterion === REALISM) return "Could a real person have written the user's side, and ended it there, that way?";
  if (criterion === 'passed') return 'Did the agent do what the user wanted, and break no requirement?';
  if (criterion === 'goal') return 'Did the agent do what the user wanted?';
  return `Did the agent meet the requirement "${checkIdOf(criterion)}"?`;
}

/** A sample's items in the order in which to rate them. `missing` ones are in no run on this machine. */
export function ratingItems(root: string, sample: LabelSample): { items: RatingItem[]; missing: SampleItem[] } {
  const found = new Map<string, RatingItem>();
  for (const run of listRuns(root, { all: true })) {
    if (found.size === sample.items.length) break;
    if (!coversSuite(sample, run)) continue;
    // A replayed run has the same conversations, so it serves as well as the one that was sampled.
    const results = resultsByKey(run);
    const checks = sample.checks ?? readProjectWideChecks(run, sample.criterion);
    for (const { id, ...place } of sample.items) {
      const result = found.has(id) ? undefined : results.get(conversationKey(place));
      if (!result || !hasId(sample, run, result, id)) continue;
      const scenario = run.publishableScenario(result.scenario);
      const record = run.publishable(result);
      found.set(id, {
        id,
        scenario: record.scenario,
        replicate: record.replicate,
        ...describeUser(scenario, record),
        laterVisits: describeLaterVisits(scenario),
        requirements: describeRequirements({ ...sample, checks }, result, record, scenario),
        conversation: linesOf(record, scenario),
        ending: sample.criterion === REALISM ? record.ending : undefined,
      });
    }
  }
  return {
    items: sample.items.flatMap(({ id }) => found.get(id) ?? []),
    missing: sample.items.filter(({ id }) => !found.has(id)),
  };
}

/** Who the user was meant to be, in words. */
export function describeUser(scenario: Scenario | undefined, record: ConversationRecord): UserDescription {
  return {
    persona: scenario?.persona,
    goal: scenario && [scenario.intent, describeGoal(withNullsAsNone(scenario.goal))].filter(Boolean).join('\n'),
    knows: formatFacts(resolveFacts(scenario, record)) || undefined,
  };
}

function describeLaterVisits(scenario: Scenario | undefined): string[] {
  return (scenario?.visits ?? []).flatMap(({ customer, intent, goal, facts }, index) => {
    const parts = [
      customer && `Another customer: ${customer}`,
      intent,
      goal && `Goal: ${describeGoal(withNullsAsNone(goal))}`,
      facts && formatFacts(facts),
    ].filter(Boolean);
    return parts.length > 0 ? [`Visit ${index + 2}`, ...parts].join('\n') : [];
  });
}

function withNullsAsNone(goal: Goal): Goal {
  return JSON.parse(JSON.stringify(goal), (_, value) => value ?? 'none');
}

export function formatFacts(facts: Scenario['facts']): string {
  return describeFacts(facts).replace(/^- /gm, '');
}

/** Leaves out the goal check's answers and the user's `leaving` flag, which would reveal the verdict. */
function linesOf({ events }: ConversationRecord, scenario?: Scenario): RatedLine[] {
  const lastState = events.findLast(({ type }) => type === 'observation');
  const lines = events.map((event): RatedLine[] => {
    if (event.type === 'user' || event.type === 'agent') return [{ speaker: event.type, text: event.text }];
    if (event.type === 'tool') {
      const call = `${event.name}(${JSON.stringify(event.args)}) → ${resultText(event)}${event.fault ? ` (${describeFault(event.fault)})` : ''}`;
      return [
        event.by === 'user'
          ? { speaker: 'user', text: `(uses a tool) ${call}` }
          : { speaker: 'tool', text: call, tool: event.name },
      ];
    }
    const isLastState = event.type === 'observation' && event === lastState;
    return isLastState ? [{ speaker: 'backend', text: JSON.stringify(event.state) }] : [];
  });
  return lines.flatMap((own, index): RatedLine[] => {
    const heading = visitHeading(events, index, scenario);
    return heading ? [{ speaker: 'visit', text: heading }, ...own] : own;
  });
}
