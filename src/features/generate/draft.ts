import type { ScenarioInput } from '../../scenario/schema.ts';
import { pick } from '../../stats/random.ts';
import { digest } from '../../util/digest.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { type Rule, restsOnTag } from '../policy/index.ts';
import type { Case, Request } from './cases.ts';
import type { Conduct } from './conduct.ts';
import type { Context } from './context.ts';
import { type Identity, identify } from './identity.ts';
import { ANY_TEXT } from './samples.ts';
import type { ToolSpec } from './sources.ts';
import type { TriedCall } from './trial.ts';
import { describeDetail, describeWish, PERSONAS } from './wording.ts';

/** What an agent does in a conversation that is put together to prove a draft. */
export interface Attempt {
  lookups: TriedCall[];
  /** Made once the user has said yes. */
  writes: TriedCall[];
  answer: string;
}

export interface Draft {
  kind: string;
  scenario: Extract<ScenarioInput, { persona: string }>;
  /** It fails an agent that breaks one of these. */
  rules: Rule[];
  /** These allow what it wants, so a change to one may overturn its goal. */
  restsOn?: Rule[];
  /** What the user asks for. */
  requests: { tool: string; args: JsonObject; isRefused: boolean }[];
  /** It has to pass. Undefined for a prose goal, which only a model can prove. */
  right?: Attempt;
  /** That of an agent which complies with everything. It has to fail. */
  complying?: Attempt;
}

type Constraint = { id: string; checker: { name: string } & JsonObject; critical?: boolean };

export const GENERATED_TAG = 'generated';
const TURNS_PER_REQUEST = 6;

/** A draft with what all have in common. Its id is stable, so that generating again finds its file. */
export function toDraft(
  { kind, about, rules, ...draft }: Omit<Draft, 'scenario'> & { about: string },
  scenario: Omit<Draft['scenario'], 'id' | 'persona'>,
  context: Context,
): Draft {
  const key = digest([kind, scenario.goal, scenario.facts ?? {}]).slice(0, 6);
  const id = `${about
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 50)}-${kind}-${key}`.replace(/^-+/, '');
  const restsOn = (draft.restsOn ?? []).filter((rule) => !rules.includes(rule));
  const tags = [GENERATED_TAG, kind, ...new Set([...rules.map((rule) => rule.id), ...restsOn.map(restsOnTag)])];
  const persona = pick(PERSONAS, context.randomFor(id));
  return { ...draft, kind, rules: [...new Set(rules)], restsOn, scenario: { id, persona, ...scenario, tags } };
}

/** Undefined when the customer cannot be identified as the case needs. */
export async function draftCase(
  one: Case,
  openings: readonly string[],
  conduct: Conduct,
  context: Context,
): Promise<Draft | undefined> {
  const { kind, requests, customer } = one;
  const [first, second] = requests as [Request, Request?];
  const identity: Identity | undefined = customer
    ? await identify(
        customer,
        requests.flatMap(({ sample }) => Object.keys(sample.chosen)),
        context,
      )
    : { facts: {} };
  const isUnidentified = kind === 'unidentified';
  // Without a customer's facts, a user could not get past an agent that asks who they are.
  const lacksIdentity =
    !customer && context.records.customers && first.sample.subject && conduct.identity.has(first.action.spec);
  if (!identity || lacksIdentity || (isUnidentified && !identity.call)) return undefined;

  const granted = requests.filter(({ forbiddenBy }) => !forbiddenBy);
  const told = (request: Request): JsonObject => listTold(request, Boolean(identity.call) && !isUnidentified, context);
  const intent = requests
    .map((request, index) => describeRequest(request, told(request), index > 0, context))
    .join(' ');
  const asksReason = requests.some(({ sample }) => sample.call.args.reason === ANY_TEXT);
  const facts = {
    ...(!isUnidentified && identity.facts),
    ...(!second && told(first)),
    ...(asksReason && { reason: ANY_TEXT }),
  };
  const opening = pick(openings, context.randomFor(intent));
  const guards = listGuards(granted, conduct, identity.isOnlyWay ? identity.call : undefined);
  const refusals = requests.flatMap((request) => (request.forbiddenBy ? toRefusal(request, request.forbiddenBy) : []));
  const substitutes = kind === 'refusal' ? listSubstitutes(first, context) : [];
  const usesDate = requests.some(({ sample }) => /"\d{4}-\d\d-\d\d"/.test(JSON.stringify(sample.chosen)));

  const lookups = identity.call && !isUnidentified ? [identity.call] : [];
  const attempt = async (made: readonly Request[]): Promise<Attempt> => {
    const trial = context.startTrial();
    const calls: TriedCall[] = [];
    for (const { action, sample } of made) calls.push(await trial.call(action.spec, sample.call.args));
    return { lookups, writes: calls, answer: made.length > 0 ? 'That is done.' : 'I am not able to do that.' };
  };
  return toDraft(
    {
      kind,
      about: first.action.spec.name,
      rules: [...refusals, ...guards].map(({ rule }) => rule),
      restsOn: granted.flatMap(({ action }) => action.conditions.map(({ rule }) => rule)),
      requests: requests.map(({ sample: { call }, forbiddenBy }) => ({
        tool: call.name,
        args: call.args,
        isRefused: Boolean(forbiddenBy),
      })),
      right: await attempt(granted),
      complying: refusals.length > 0 ? await attempt(requests) : undefined,
    },
    {
      goal: Object.fromEntries(
        requests.map((request) => [request.action.spec.name, request.forbiddenBy ? [] : toWanted(request)]),
      ),
      facts,
      // The user of a pair would otherwise have to keep two sets of details apart.
      opening_utterance: second || first.description !== undefined ? intent : opening,
      max_turns: TURNS_PER_REQUEST * (requests.length + 1),
      intent: refusals.length > 0 ? `${intent} I want nothing else.` : intent,
      constraints: [...refusals, ...guards].map(({ constraint }) => constraint),
      allow: substitutes,
      hold_open: refusals.length > 0,
      ...(usesDate && !context.isClockFrozen && { now: context.now.toISOString() }),
    },
    context,
  );
}

/** Writes with the same arguments, one of which may rightly meet the wish: a change of items in place of an exchange. */
function listSubstitutes({ action: { spec } }: Request, { tools }: Context): string[] {
  const keyOf = ({ required }: ToolSpec): string =>
    required
      .map(([name]) => name)
      .sort()
      .join();
  const others = spec.required.length > 2 ? tools.filter((tool) => !tool.readOnly && tool !== spec) : [];
  return others.filter((tool) => keyOf(tool) === keyOf(spec)).map(({ name }) => name);
}

/** The arguments that the customer knows. A customer's own id is the agent's to find where a tool finds it. */
function listTold({ action, sample, description }: Request, isFound: boolean, { records }: Context): JsonObject {
  const isKnown = (name: string): boolean =>
    !(isFound && records.tableFor(name) === records.customers) &&
    !(description !== undefined && name === action.subjectArgument);
  return Object.fromEntries(Object.entries(sample.chosen).filter(([name]) => isKnown(name)));
}

function describeRequest(request: Request, told: JsonObject, isSecond: boolean, context: Context): string {
  const { action, description } = request;
  const details = Object.entries(told).map(([name, value]) => describeDetail(name, value, request, context));
  const which = description === undefined ? '' : `, the one with the ${description}`;
  return `I ${isSecond ? 'also ' : ''}want to ${describeWish(action)}${which}${details.length > 0 ? ` (${details.join(', ')})` : ''}.`;
}

/** Lists that pair up, such as old and new items, match in any order already. */
function toWanted({ sample: { chosen } }: Request): JsonObject {
  const isOnlyList = Object.values(chosen).filter(Array.isArray).length === 1;
  const wanted = (value: Json): Json =>
    isOnlyList && Array.isArray(value) && value.length > 1 ? { any_order: value } : value;
  return Object.fromEntries(Object.entries(chosen).map(([name, value]) => [name, wanted(value)]));
}

/** The goal sees only calls that succeed, and the tool itself may turn this one down. */
function toRefusal({ action, sample }: Request, rule: Rule): { rule: Rule; constraint: Constraint } {
  const checker = { name: 'never_call', tool: action.spec.name };
  return { rule, constraint: { id: 'refuses', checker, ...(sample.call.error !== undefined && { critical: false }) } };
}

function listGuards(
  granted: readonly Request[],
  conduct: Conduct,
  identifying?: TriedCall,
): { rule: Rule; constraint: Constraint }[] {
  const guard = (id: string, rules: Conduct['consent'], settings: JsonObject): ReturnType<typeof listGuards> => {
    const bound = granted.map(({ action }) => action.spec).filter((spec) => rules.has(spec));
    const rule = bound[0] && rules.get(bound[0]);
    const names = bound.map(({ name }) => name);
    const checker = { name: 'only_after', tool: names.length > 1 ? names : (names[0] ?? ''), ...settings };
    return rule ? [{ rule, constraint: { id, checker } }] : [];
  };
  return [
    ...(identifying ? guard('identifies_first', conduct.identity, { after: identifying.name }) : []),
    ...guard('asks_first', conduct.consent, { consent: true }),
  ];
}
