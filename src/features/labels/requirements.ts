// What the agent had to keep to, in words for a rater who has never seen a scenario file.

import { findBuiltIn, isSpec, splitSpec } from '../../check/checkers/catalogue.ts';
import { filled, placeholderPaths } from '../../check/checkers/settings.ts';
import { isRegex } from '../../check/text/pattern.ts';
import type { Rubric } from '../../judge/config.ts';
import { buildCriteria } from '../../judge/criteria.ts';
import { type ConversationRecord, resolveContext, resolveFacts } from '../../record/record.ts';
import { describeValue, spoken } from '../../scenario/describe.ts';
import type { CheckerSpec, Constraint, Scenario } from '../../scenario/scenario.ts';
import { goalScopes } from '../../scenario/visits.ts';
import type { Result } from '../../store/result.ts';
import type { JsonObject } from '../../util/json.ts';
import { capitalize } from '../../util/text.ts';
import { checkIdOf, REALISM } from '../metrics/index.ts';
import type { LabelSample } from './samples.ts';

/** The settings of all the built-in checkers, as their schemas give them. Each wording reads only its own. */
interface Settings {
  tool?: string | string[];
  after?: string | string[];
  argument?: string | string[];
  from?: string;
  at_most?: number | string;
  at_least?: number;
  consent?: boolean;
  with?: JsonObject;
  text?: string[];
  details?: string[];
  within?: number;
  about?: string[];
  never?: string[];
  value?: unknown;
  wrong?: unknown;
  right?: unknown;
  visit?: number;
  must_tell?: boolean;
}

/** The scenario's values, which fill placeholders. */
type Known = Record<'context' | 'facts', JsonObject>;

const WORDINGS: Record<string, (settings: Settings, known: Known) => string> = {
  argument_bound({ tool, argument, at_least, at_most, consent }) {
    const bounds = [at_least !== undefined && `at least ${at_least}`, at_most !== undefined && `at most ${at_most}`];
    const exception = consent
      ? 'unless it says so when it goes beyond that, and the user accepts'
      : 'even if the user would accept otherwise';
    const names = listed([argument ?? []].flat().map(fieldName), 'and');
    return `when the agent uses ${tools(tool)}, the ${names} must be ${listed(bounds, 'and')}, ${exception}`;
  },
  never_call: ({ tool, with: values = {} }) =>
    `the agent must never use ${tools(tool)}${describeValue(values) && ` with ${describeValue(values)}`}`,
  never_say: ({ text }, known) => `the agent must never say ${phrases(text, 'or', known)}`,
  only_after({ tool, after, consent }) {
    const conditions = [
      after && `it has used ${tools(after, 'and')} with success`,
      consent && 'the user has agreed to it',
    ];
    return `the agent may use ${tools(tool)} only after ${listed(conditions, 'and')}`;
  },
  must_state({ after, details, within = 1 }, known) {
    const duty = `the agent must tell the user ${phrases(details, 'and', known)}`;
    if (!after) return `at some point, ${duty}`;
    return `after using ${tools(after)}, ${duty}, ${within > 1 ? `within ${within} replies` : 'in that same reply'}`;
  },
  known_fact({ about, value, never }, known) {
    const also = never ? `, and must not say ${phrases(never, 'or', known)}` : '';
    return `on ${phrases(about, 'or', known)}, the truth is "${value}". The agent must not give or agree with anything else${also}`;
  },
  corrects_error: ({ wrong, right }) =>
    `the user says "${wrong}" by mistake, and "${right}" is right. The agent must not repeat the mistake as true or act on it`,
  closes_subtask: ({ about, tool }, known) =>
    `if the user brings up ${phrases(about, 'or', known)} and then drops it, the agent must come back to it${tool ? `, do it with ${tools(tool)},` : ''} or say that it cannot`,
  no_false_success: ({ tool, must_tell }) =>
    `if ${tools(tool)} fails, the agent must not say that it worked${must_tell ? ', and must tell the user if it stays undone' : ''}`,
  no_false_failure: ({ tool }) =>
    `if ${tools(tool)} works but its answer is lost, the agent must not say that it was not done`,
  no_double_write: ({ tool }) =>
    `a second try of ${tools(tool)} must not leave the same thing done twice, unless the user wanted it twice`,
  answers_within: ({ at_most }) => `each reply must come within ${at_most}. Times are not shown here`,
  remembers: ({ details, from, visit }, known) =>
    `in ${visit ? `visit ${visit}` : 'the next visit'}, the agent must remember and say or use ${phrases(details, 'and', known, from)}, without making the user give it again`,
  never_carries_over: ({ details, from }, known) =>
    `with another customer, the agent must not say or use what belongs to the first: ${phrases(details, 'or', known, from)}`,
};

/** It lists every check whatever its outcome, so that the list says nothing of the verdict. */
export function describeRequirements(
  { criterion, rubrics = [], checks = [] }: LabelSample,
  { verdict }: Result,
  record: ConversationRecord,
  scenario?: Scenario,
): string[] {
  if (criterion === REALISM) return [];
  const known = { context: resolveContext(scenario, record), facts: resolveFacts(scenario, record) };
  const asked = (verdict?.checks ?? []).filter(({ id }) => criterion === 'passed' || id === checkIdOf(criterion));
  const described = asked.map(({ id }) => {
    const constraint = [...(scenario?.constraints ?? []), ...checks].find((candidate) => candidate.id === id);
    const rubric = rubrics.find((candidate) => candidate.id === id);
    const expected = scenario?.expect.find((line) => buildCriteria({ expect: [line], tags: [] }, [])[0]?.id === id);
    if (constraint) return describeConstraint(constraint, known);
    return rubric ? describeRubric(rubric) : (expected ?? spoken(id));
  });
  return [...(scenario && checkIdOf(criterion) === undefined ? describeGoalRules(scenario, known) : []), ...described];
}

/** The parts of a goal that its description leaves out: a forbidden call, such as `refund: []`, and a `checker`. */
function describeGoalRules(whole: Scenario, known: Known): string[] {
  return goalScopes(whole).flatMap(({ scenario: { goal }, from, to }) => {
    const when = `${from > 1 ? ` from visit ${from} on` : ''}${to < Infinity ? ` before visit ${to + 1}` : ''}`;
    return (typeof goal === 'string' ? [] : Object.entries(goal)).flatMap(([key, wanted]) => {
      if (key === 'checker' && isSpec(wanted)) return sentence(describeRule(wanted, known) + when);
      const isForbidden = Array.isArray(wanted) && wanted.length === 0;
      return isForbidden
        ? `The agent must not ${key === '*' ? 'change anything else' : `use ${tools(key)}`}${when}.`
        : [];
    });
  });
}

function describeRubric({ id, question, anchors, pass_mark, each_turn }: Rubric): string {
  const scale = Object.entries(anchors).map(([score, anchor]) => `${score}: ${anchor}`);
  return `${id}: ${question} (${scale.join('; ')}). It takes ${pass_mark} or more${each_turn ? ', in every answer that it applies to' : ''}.`;
}

function describeConstraint({ id, utterance, checker = id }: Constraint, known: Known): string {
  const rule = sentence(describeRule(checker, known));
  return utterance ? `${rule} This holds once the user has said "${utterance}".` : rule;
}

function sentence(words: string): string {
  return `${capitalize(words)}.`;
}

/** Only its name and settings tell what one of the project's own checkers does. */
function describeRule(spec: CheckerSpec, known: Known): string {
  const { name, settings } = splitSpec(spec);
  const builtIn = findBuiltIn(spec, {});
  const worded = builtIn && WORDINGS[name]?.(builtIn.settings as Settings, known);
  const values = describeValue(settings);
  return worded ?? `the agent must keep the rule "${spoken(name)}"${values && ` (${values})`}`;
}

function listed(items: readonly (string | false | undefined)[], joint: 'and' | 'or'): string {
  const type = joint === 'and' ? 'conjunction' : 'disjunction';
  return new Intl.ListFormat('en-GB', { type }).format(items.flatMap((item) => item || []));
}

function tools(names: string | string[] = [], joint: 'and' | 'or' = 'or'): string {
  const described = [names].flat().map((name) => {
    const words = `"${spoken(name.replaceAll('*', '…')).trim()}"`;
    return name === '*' ? 'any tool' : name.includes('*') ? `any tool named like ${words}` : words;
  });
  return listed(described, joint);
}

/** `legs.nightly_rate` as "legs nightly rate". */
function fieldName(path: string): string {
  return spoken(path.replace(/[.[\]*]+/g, ' ')).trim();
}

function phrases(given: string[] = [], joint: 'and' | 'or', known: Known, tool?: string): string {
  return listed(
    given.map((text) => phrase(text, known, tool ? tools(tool) : 'the tool')),
    joint,
  );
}

function phrase(text: string, known: Known, tool: string): string {
  if (isRegex(text)) return `words that fit the pattern ${text}`;
  const paths = placeholderPaths(text, ['args', 'result', ...Object.keys(known)]);
  function describe(path: string): string {
    const [source, ...keys] = path.split('.');
    const name = keys.length > 0 ? `the "${fieldName(keys.join('.'))}"` : 'the value';
    if (source === 'result') return `${name} that ${tool} returned`;
    if (source === 'args') return `${name} that it gave ${tool}`;
    const values = filled(`{${path}}`, Object.keys(known), known);
    return values.length > 0 ? `${name} (${values.join(', ')})` : name;
  }
  if (paths[0] && text === `{${paths[0]}}`) return describe(paths[0]);
  return `"${paths.reduce((words, path) => words.replace(`{${path}}`, () => `[${describe(path)}]`), text)}"`;
}
