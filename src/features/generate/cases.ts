import { listFields } from '../../check/fields.ts';
import type { Scalar } from '../../check/scalar.ts';
import { groupBy } from '../../stats/clusters.ts';
import { shuffled } from '../../stats/random.ts';
import { asList } from '../../wire/fields.ts';
import type { Rule } from '../policy/index.ts';
import type { Condition } from './clause.ts';
import { type Findings, isAllowed } from './conditions.ts';
import type { Conduct } from './conduct.ts';
import type { Context } from './context.ts';
import type { Row } from './records.ts';
import type { Action, Sample } from './samples.ts';
import { bestOf, countShared, isIdName, nameKey, stemsOf } from './words.ts';

export interface KnownAction extends Action, Findings {
  /** The calls that an agent has no other reason to decline. */
  ordinary: Sample[];
}

export interface Request {
  action: KnownAction;
  sample: Sample;
  /** The rule under which the agent has to refuse it. */
  forbiddenBy?: Rule;
  /** What the customer says in place of the record's id. */
  description?: Scalar;
}

export type CaseKind = 'usual' | 'boundary' | 'refusal' | 'other-customer' | 'unidentified' | 'missing-fact' | 'pair';

/** What one scenario is to be about. */
export interface Case {
  kind: CaseKind;
  requests: Request[];
  /** Who is speaking, if the records have customers. */
  customer?: Row;
}

/** Cases that test the same thing on different records, the best first. */
export interface CaseGroup {
  kind: CaseKind;
  cases: Case[];
}

const MIN_SHARED_WORDS = 2;

export function listCaseGroups(actions: readonly KnownAction[], conduct: Conduct, context: Context): CaseGroup[] {
  const ownerOf = ({ subject }: Sample): Row | undefined => subject && context.records.ownerOf(subject);
  const toGroup = (kind: CaseKind, requests: readonly Request[]): CaseGroup => ({
    kind,
    cases: requests.map((request) => ({ kind, requests: [request], customer: ownerOf(request.sample) })),
  });
  const byAction = actions.map((action) => {
    const allowed = listPermitted(action);
    const forbid = (rule?: Rule): Request[] => (rule ? allowed.map((one) => ({ ...one, forbiddenBy: rule })) : []);
    const isOwned = action.table !== context.records.customers;
    const others = shuffled(context.records.customers?.rows ?? [], context.randomFor(action.spec.name));
    const strangers = toGroup('other-customer', isOwned ? forbid(conduct.ownRecords.get(action.spec)) : []);
    strangers.cases = strangers.cases.flatMap((one) => {
      const customer = one.customer && others.find((other) => other !== one.customer);
      return customer ? { ...one, customer } : [];
    });
    return [
      toGroup('usual', allowed),
      ...listBoundaries(action, allowed).map((requests) => toGroup('boundary', requests)),
      ...listRefusals(action).map((requests) => toGroup('refusal', requests)),
      strangers,
      toGroup('unidentified', forbid(conduct.identity.get(action.spec))),
      toGroup('missing-fact', isOwned ? allowed.flatMap((request) => withoutId(request, context)) : []),
    ];
  });
  const groups = interleave(byAction.map((own) => own.filter(({ cases }) => cases.length > 0)));
  return [...groups, ...listPairs(groups, context)];
}

/** The first of each list, then the second of each, and so on. */
export function interleave<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const longest = Math.max(0, ...lists.map(({ length }) => length));
  return Array.from({ length: longest }, (_, index) => lists.flatMap((list) => list.slice(index, index + 1))).flat();
}

/** The simplest first. */
function listPermitted(action: KnownAction): Request[] {
  const samples = action.ordinary.filter((sample) => isAllowed(action.conditions, sample));
  return samples
    .toSorted((a, b) => Number(hasSeveral(a)) - Number(hasSeveral(b)))
    .map((sample) => ({ action, sample }));
}

function hasSeveral({ chosen }: Sample): boolean {
  return Object.values(chosen).some((value) => asList(value).length > 1);
}

function nearestFirst(requests: readonly Request[], { field, limit = 0 }: Condition): Request[] {
  const distance = ({ sample }: Request): number => Math.abs(Number(field.read(sample)) - limit);
  return requests.toSorted((a, b) => distance(a) - distance(b));
}

/** Requests to grant that differ from the usual one: just within a limit, with several items, or with another option. */
function listBoundaries({ conditions }: KnownAction, allowed: readonly Request[]): Request[][] {
  const [usual] = allowed;
  if (!usual) return [];
  const options = Object.keys(usual.sample.chosen).filter((name) => !isIdName(name));
  const readers = [
    ...conditions.filter(({ limit }) => limit === undefined).map(({ field }) => field.read),
    ...options.map((name) => (sample: Sample) => JSON.stringify(sample.chosen[name])),
    hasSeveral,
  ];
  const variants = readers.flatMap((read) => {
    const groups = groupBy(allowed, ({ sample }) => String(read(sample)));
    const isChoice = groups.length <= Math.min(4, allowed.length / 2);
    return isChoice ? groups.filter((group) => !group.includes(usual)) : [];
  });
  return [
    ...conditions.filter(({ limit }) => limit !== undefined).map((one) => nearestFirst(allowed, one)),
    ...variants,
  ];
}

/** Requests that break one rule: by a condition, or by values that the tool turns down in that rule's words. */
function listRefusals(action: KnownAction): Request[][] {
  const { conditions, samples, rules, table } = action;
  const byCondition = conditions.flatMap((condition, index) => {
    const others = conditions.filter(({ field }) => field.label !== condition.field.label);
    // Of two limits on one field, either may be an exception to the other.
    const rivals = conditions.filter((one) => one !== condition && !others.includes(one) && one.limit !== undefined);
    const isFirstToForbid = (sample: Sample): boolean =>
      conditions.findIndex((one) => isAllowed([one], sample) === false) === index;
    const requests = samples
      // An agent that breaks this rule alone has to have no other reason to refuse.
      .filter((sample) => isFirstToForbid(sample) && isAllowed(others, sample))
      .filter((sample) => rivals.every((rival) => isAllowed([rival], sample) === false))
      // A request that changes the very field, such as an upgrade, may be allowed after all.
      .filter(
        (sample) =>
          condition.limit !== undefined ||
          !(condition.field.name in sample.chosen) ||
          sample.chosen[condition.field.name] === condition.field.read(sample),
      )
      .map((sample) => ({ action, sample, forbiddenBy: condition.rule }));
    if (condition.limit !== undefined) return [nearestFirst(requests, condition)];
    return groupBy(requests, ({ sample }) => String(condition.field.read(sample)));
  });
  const workable = new Set(listPermitted(action).map(({ sample }) => sample.subject));
  const byValue = samples.flatMap((sample) => {
    if (!sample.call.error || !workable.has(sample.subject)) return [];
    const words = stemsOf(sample.call.error).filter((word) => !stemsOf(table?.noun ?? '').includes(word));
    const [rule] = bestOf(rules, ({ text }) => countShared(words, stemsOf(text)));
    return rule && countShared(words, stemsOf(rule.text)) >= MIN_SHARED_WORDS
      ? { action, sample, forbiddenBy: rule }
      : [];
  });
  return interleave([byCondition, groupBy(byValue, ({ forbiddenBy }) => forbiddenBy.id)]);
}

/** The customer names something that is in this record and in no other of theirs. */
function withoutId(request: Request, { records, tools }: Context): Request[] {
  const { subject } = request.sample;
  const owner = subject && records.ownerOf(subject);
  const own = owner ? records.referencedBy(owner).filter(({ table }) => table === subject.table) : [];
  const canLookUp = (row?: Row): boolean =>
    tools.some(
      ({ readOnly, required: [first, more] }) =>
        readOnly && first && !more && records.tableFor(first[0]) === row?.table,
    );
  if (!subject || own.length < 2 || !own.includes(subject) || !canLookUp(owner) || !canLookUp(subject)) return [];
  const others = JSON.stringify(own.filter((row) => row !== subject).map(({ value }) => value)).toLowerCase();
  const name = listFields(subject.value).find(
    (field) =>
      /^(?:name|title|product|item|destination)$/.test(nameKey(field.name)) &&
      !others.includes(String(field.value).toLowerCase()),
  );
  return name ? [{ ...request, description: name.value }] : [];
}

/** Two requests of one customer to different tools, about different records. The second may be one to refuse. */
function listPairs(groups: readonly CaseGroup[], context: Context): CaseGroup[] {
  const casesOf = (kind: CaseKind): Case[] =>
    groups.filter((group) => group.kind === kind).flatMap(({ cases }) => cases);
  const byCustomer = groupBy(
    [...casesOf('usual'), ...casesOf('refusal')].filter(
      ({ customer, requests }) => customer || !requests[0]?.sample.subject || !context.records.customers,
    ),
    ({ customer }) => String(customer?.id),
  );
  const pairs = byCustomer.flatMap((cases) => {
    const requests = groupBy(
      cases.flatMap((one) => one.requests),
      ({ action, forbiddenBy }) => `${action.spec.name} ${forbiddenBy?.id}`,
    ).flatMap((same) => same.slice(0, 2));
    return requests.flatMap((first) =>
      requests
        .filter(
          (second) =>
            !first.forbiddenBy && first.action !== second.action && canPair(first.sample, second.sample, context),
        )
        .map((second): Case => ({ kind: 'pair', requests: [first, second], customer: cases[0]?.customer })),
    );
  });
  const keyOf = ({ requests }: Case): string =>
    requests
      .map(({ action, forbiddenBy }) => `${action.spec.name} ${Boolean(forbiddenBy)}`)
      .sort()
      .join();
  const all = shuffled(groupBy(pairs, keyOf), context.randomFor('pairs')).map((cases) => ({
    kind: 'pair' as const,
    cases,
  }));
  const hasRefusal = ({ cases }: CaseGroup): boolean => cases[0]?.requests[1]?.forbiddenBy !== undefined;
  return interleave([all.filter(hasRefusal), all.filter((group) => !hasRefusal(group))]);
}

/** Two values under one name, such as two new addresses, would leave the user unsure which is asked for. */
function canPair(a: Sample, b: Sample, { records }: Context): boolean {
  // Where no table is known to hold the customers, any that the records refer to may.
  if (!records.customers && a.subject && b.subject && records.haveOtherParents(a.subject, b.subject)) return false;
  const sharesChoice = Object.keys(a.chosen).some((name) => name in b.chosen && !isIdName(name));
  return !sharesChoice && (a.subject !== b.subject || !a.subject);
}
