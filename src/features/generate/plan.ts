import { memo } from '../../util/memo.ts';
import type { Rule } from '../policy/index.ts';
import { findBearing } from './bearing.ts';
import { type Case, type CaseGroup, interleave, type KnownAction, listCaseGroups } from './cases.ts';
import { readPolicyFor } from './conditions.ts';
import { findConduct } from './conduct.ts';
import type { Context } from './context.ts';
import { type Draft, draftCase } from './draft.ts';
import { linkRules, listNamed, mayRestrict } from './links.ts';
import { listOrdinary } from './ordinary.ts';
import { draftQuestions } from './questions.ts';
import type { Row } from './records.ts';
import { type Review, reviewRequest } from './review.ts';
import { type Action, sampleAction } from './samples.ts';
import type { ToolSpec } from './sources.ts';
import { writeOpenings } from './wording.ts';

/** A draft, with what is left to check before it is kept. */
export interface Candidate {
  draft: Draft;
  /** Rules that may bear on its goal, and that code has not applied. */
  assumed: Rule[];
  /** Rules that may call for one of its `undecided_writes`. */
  leftOpenBy?: Rule[];
  /** It comes last, as only it may cost a call. */
  review(): Promise<Review>;
}

/** Gives drafts that test one thing, each on another record. */
export type Drafter = () => Promise<Candidate | undefined>;

export interface Plan {
  actions: KnownAction[];
  /** In the order in which they add most to a suite. */
  drafters: Drafter[];
}

const ONLY_FORBIDS = /^(?:never|do not|don't)\b(?!.*(?:[,;:]\s|\b(?:without|unless|until|before|forget|fail)\b))/i;
/** After the usual path of each tool, kinds are drawn in this order. */
const KIND_ORDER =
  'refusal boundary other-customer refusal missing-fact pair unidentified refusal boundary question pair'.split(' ');

export async function planDrafts(context: Context, onStep: (step: string) => void): Promise<Plan> {
  const writes = context.tools.filter(({ readOnly }) => !readOnly);
  onStep('Reading the rules…');
  const links = await linkRules(context, writes);
  const conduct = await findConduct(links, writes, context);
  const bearsOn = findBearing(links, conduct, writes, context);
  const general = context.rules.filter((rule) => links.get(rule)?.length === 0);
  const actions: KnownAction[] = [];
  for (const spec of writes) {
    onStep(`Trying ${spec.name}…`);
    const action = await sampleAction(
      spec,
      context.rules.filter((rule) => links.get(rule)?.includes(spec)),
      context,
    );
    const rules = [...action.rules, ...general];
    // A policy may call a tool by other words than its name has, which only a model can see.
    const isUnlinked = action.rules.length === 0 && (context.reader || !context.isEnglish);
    const bearing = new Set([
      ...context.rules.filter((rule) => bearsOn.get(rule)?.includes(spec)),
      ...general.filter(({ text }) => isUnlinked && mayRestrict(text, context.isEnglish)),
    ]);
    const findings = await readPolicyFor(action, { rules, bearing, conduct }, context);
    actions.push({ ...action, ...findings, ordinary: listOrdinary(action, findings.conditions, rules, context) });
  }
  const sideWrites = listSideWrites(actions, writes, context);

  const openings = new Map<Action, Promise<string[]>>();
  const used = new Set<Row | undefined>();
  const isNew = ({ requests }: Case): boolean =>
    requests.every(({ sample }) => !sample.subject || !used.has(sample.subject));
  function toDrafter({ kind, cases }: CaseGroup): Drafter {
    return async () => {
      for (;;) {
        // The records nearest to a limit are the point of such a case. Any other is better on one not yet used.
        const keepsOrder =
          cases[0]?.requests[0]?.action.conditions.some(({ limit }) => limit !== undefined) && kind !== 'usual';
        const [one] = cases.splice(keepsOrder ? 0 : Math.max(0, cases.findIndex(isNew)), 1);
        const action = one?.requests[0]?.action;
        if (!one || !action) return undefined;
        const draft = await draftCase(
          one,
          await memo(openings, action, () => writeOpenings(action, context)),
          conduct,
          context,
        );
        if (!draft && kind === 'unidentified') return undefined;
        for (const { sample } of one.requests) used.add(sample.subject);
        if (draft) return toCandidate(draft, one, sideWrites, context);
      }
    };
  }

  const queues = new Map<string, Drafter[]>();
  for (const group of listCaseGroups(actions, conduct, context))
    memo(queues, group.kind, () => []).push(toDrafter(group));
  const questions = (await draftQuestions(context)).map(
    (drafts): Drafter =>
      async () => {
        const draft = drafts.shift();
        return draft && toCandidate(draft, undefined, sideWrites, context);
      },
  );
  queues.set('question', questions);
  const rest = KIND_ORDER.map((kind, place) => {
    const places = KIND_ORDER.flatMap((other, index) => (other === kind ? index : []));
    return (queues.get(kind) ?? []).filter((_, index) => places[index % places.length] === place);
  });
  return { actions, drafters: [...(queues.get('usual') ?? []), ...interleave(rest)] };
}

/** The writes that a sentence which was not read may call for, as "Open a ticket when you refuse" does, with those sentences. */
function listSideWrites(
  actions: readonly KnownAction[],
  writes: readonly ToolSpec[],
  { assumed }: Context,
): Map<string, Rule[]> {
  return new Map(
    actions.map(({ spec, unread, openRules }) => [
      spec.name,
      [...unread, ...openRules].filter(
        ({ id, text }) => !assumed.has(id) && !ONLY_FORBIDS.test(text) && listNamed(text, writes).includes(spec),
      ),
    ]),
  );
}

function toCandidate(
  draft: Draft,
  one: Case | undefined,
  sideWrites: Map<string, Rule[]>,
  context: Context,
): Candidate {
  const { scenario } = draft;
  const requests = one?.requests ?? [];
  const open = [...sideWrites].filter(
    ([name, rules]) => rules.length > 0 && !Object.hasOwn(Object(scenario.goal), name),
  );
  const undecided_writes = open.length > 0 ? open.map(([name]) => name) : undefined;
  return {
    draft: { ...draft, scenario: { ...scenario, undecided_writes } },
    assumed: requests.flatMap(({ action }) => [...action.unread, ...action.openRules]),
    leftOpenBy: open.flatMap(([, rules]) => rules),
    async review() {
      const unsettled = new Set<Rule>();
      for (const request of requests) {
        const found = await reviewRequest(request, one?.kind, context);
        if (found.objection) return found;
        for (const rule of found.unsettled ?? []) unsettled.add(rule);
      }
      const hasUnclearUnit = requests.some(
        ({ action, sample }) => action.hasUnclearUnit && sample.call.error === undefined,
      );
      return { unsettled: [...unsettled], hasUnclearUnit };
    },
  };
}
