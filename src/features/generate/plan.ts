import { memo } from '../../util/memo.ts';
import type { Rule } from '../policy/index.ts';
import { type Case, type CaseGroup, interleave, type KnownAction, listCaseGroups, type Request } from './cases.ts';
import { findConditions } from './conditions.ts';
import { findConduct } from './conduct.ts';
import type { Context } from './context.ts';
import { type Draft, draftCase } from './draft.ts';
import { linkRules } from './links.ts';
import { draftQuestions } from './questions.ts';
import type { Row } from './records.ts';
import { checksItsRules, findObjection, listOpenRules } from './review.ts';
import { type Action, sampleAction } from './samples.ts';
import { writeOpenings } from './wording.ts';

/** A draft, with what is left to check before it is kept. */
export interface Candidate {
  draft: Draft;
  /** Rules that restrict what it has the agent do, and that neither code nor a tool is known to have applied. */
  openRules: Rule[];
  /** Why the model finds it wrong, if it does. It is asked last, as only it costs a call. */
  review(): Promise<string | undefined>;
}

/** Gives drafts that test one thing, each on another record. */
export type Drafter = () => Promise<Candidate | undefined>;

export interface Plan {
  actions: KnownAction[];
  /** In the order in which they add most to a suite. */
  drafters: Drafter[];
}

/** After the usual path of each tool, kinds take their turns in this order. */
const TURNS =
  'refusal boundary other-customer refusal missing-fact pair unidentified refusal boundary question pair'.split(' ');

export async function planDrafts(context: Context, onStep: (step: string) => void): Promise<Plan> {
  const writes = context.tools.filter(({ readOnly }) => !readOnly);
  onStep('Reading the rules…');
  const links = await linkRules(context, writes);
  const conduct = await findConduct(links, writes, context);
  const general = context.rules.filter((rule) => links.get(rule)?.length === 0);
  const actions: KnownAction[] = [];
  for (const spec of writes) {
    onStep(`Trying ${spec.name}…`);
    const action = await sampleAction(
      spec,
      context.rules.filter((rule) => links.get(rule)?.includes(spec)),
      context,
    );
    const { conditions, unread } = await findConditions(action, general, context);
    // A policy may call a tool by other words than its name has, which only the model can see.
    const rules = action.rules.length === 0 && context.reader ? general : action.rules;
    const openRules = listOpenRules(rules, conditions, conduct, context);
    const [unchecked] = context.reader || checksItsRules(action) ? [] : openRules;
    const why = unread ?? (unchecked && { rule: unchecked, why: 'it takes a model to read' });
    actions.push({
      ...action,
      conditions,
      openRules,
      problem: action.problem ?? (why && `${why.rule.id} restricts it, and ${why.why}`),
    });
  }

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
        if (draft) return toCandidate(draft, one.requests, context);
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
        return draft && toCandidate(draft, [], context);
      },
  );
  queues.set('question', questions);
  const rest = TURNS.map((kind, turn) => {
    const turns = TURNS.flatMap((other, index) => (other === kind ? index : []));
    return (queues.get(kind) ?? []).filter((_, index) => turns[index % turns.length] === turn);
  });
  return { actions, drafters: [...(queues.get('usual') ?? []), ...interleave(rest)] };
}

function toCandidate(draft: Draft, requests: readonly Request[], context: Context): Candidate {
  const granted = requests.filter(({ forbiddenBy }) => !forbiddenBy);
  return {
    draft,
    openRules: granted.flatMap(({ action }) => action.openRules),
    async review() {
      let objection: string | undefined;
      for (const request of granted) objection ??= await findObjection(request, context);
      return objection;
    },
  };
}
