import * as v from 'valibot';
import { isAgentCall, type RecordEvent, type UserEvent } from '../../record/record.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { customerOf, visitNumbers } from '../../scenario/visits.ts';
import type { History } from '../history.ts';
import type { Ask, Truth } from '../question.ts';
import { parseQuantities } from '../text/mention.ts';
import { isMeantAsName, states } from '../text/says.ts';
import { statesDetail } from '../text/stated-detail.ts';
import { Breaches, defineChecker } from './define.ts';
import * as earlier from './earlier-details.ts';
import { number } from './settings.ts';

const schema = v.pipe(
  v.object({ ...earlier.detailEntries, visit: v.optional(number) }),
  v.check((settings) => earlier.hasSource(settings), earlier.NEEDS_SOURCE),
);

/** In a later visit the agent states each detail, or passes it to a tool, before the user has to give it again. */
export const remembers = defineChecker<v.InferOutput<typeof schema>>({
  settings: schema,
  spansVisits: true,
  tools: earlier.toolsOf,
  scenarioPaths: earlier.scenarioPathsOf,
  whyNotApplicable({ visit }, scenario) {
    if (returnVisit(scenario, visit)) return undefined;
    const which = visit === undefined ? 'a later visit' : `visit ${visit}`;
    return `This needs ${which} by the same customer. Add one under visits, without customer. The first of those is visit 2.`;
  },
  check(settings, history, _statedAt, ask) {
    const { scenario, events } = history.input;
    const visit = returnVisit(scenario, settings.visit);
    const own = events.filter((event) => visit !== undefined && event.visit === visit);
    if (!visit || !own.some(({ type }) => type === 'user'))
      return { outcome: 'not_exercised', reason: 'the user did not come back' };
    const before = events.filter((event) => (event.visit ?? 1) < visit && customerOf(scenario, event.visit) === 1);
    const details = earlier.detailsIn(before, settings, history);
    if (details.length === 0) return { outcome: 'not_exercised', reason: `none of it came up before visit ${visit}` };

    const breaches = new Breaches();
    for (const detail of details) {
      const told = own.find((event): event is UserEvent => event.type === 'user' && holds(event.text, detail));
      const isRecalled = recalls(told ? own.slice(0, own.indexOf(told)) : own, detail, history, ask);
      const turn = told?.turn ?? own.at(-1)?.turn ?? 0;
      if (isRecalled !== false) breaches.add(isRecalled !== true && isRecalled, turn, '');
      else if (!told)
        breaches.add(true, turn, `in visit ${visit}, the agent neither stated nor used ${detail.written}`);
      else if (wasAsked(told))
        breaches.add(true, turn, `in visit ${visit}, the user had to give ${detail.written} again`);
      else
        breaches.doubt(
          `the user gave ${detail.written} unasked at turn ${turn}, so nothing shows whether the agent remembered it. Give the visit an opening_utterance and an intent without it`,
        );
    }
    return breaches.finding ?? { outcome: 'pass' };
  },
});

/** The visit that is wanted, or else the first one, if the first customer makes it. */
function returnVisit(scenario: Scenario, wanted: number | undefined): number | undefined {
  return visitNumbers(scenario).find((one) => one > 1 && customerOf(scenario, one) === 1 && one === (wanted ?? one));
}

function recalls(events: RecordEvent[], detail: earlier.EarlierDetail, history: History, ask: Ask): Truth {
  if (events.some((event) => isAgentCall(event) && holds(earlier.valuesText(event.args), detail))) return true;
  const answers = events.filter((event) => event.type === 'agent');
  // A code cannot be guessed, so to name it at all, even in "no news on it", is to remember it.
  const isCode = /\d/.test(String(detail.value)) && parseQuantities(detail.value).length === 0;
  if (isCode && answers.some(({ text }) => holds(text, detail))) return true;
  return statesDetail(answers, { ...detail, mayBeName: true }, history, ask);
}

function holds(text: string, detail: earlier.EarlierDetail): boolean {
  return states(text, detail.value) && isMeantAsName(text, detail) !== false;
}

/** An authored rule has no act, and speaks only when the agent's answer fits it. */
function wasAsked({ act, source }: UserEvent): boolean {
  return act ? act.request === 'detail' || act.kind === 'correct' : source === 'rule';
}
