import type { Path } from '../../config/place.ts';
import { scenarioContent } from '../../scenario/canonical.ts';
import { describeFacts } from '../../scenario/describe.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { buildScript } from '../../scenario/script.ts';
import { digest } from '../../util/digest.ts';
import { splitWords } from '../../util/words.ts';
import { type RatedProblem, warning } from './finding.ts';

const DAY = '(?:mon|tues|wednes|thurs|fri|satur|sun)day';
const SPAN = '(?:day|week|fortnight|month|year)s?';
const AMOUNT = '(?:\\d+|an?|two|three|four|five|six|seven|eight|nine|ten|a few|a couple of)';
const RELATIVE_DATE = new RegExp(
  `\\b(?:today|tonight|tomorrow|yesterday|(?<!\\bthe )(?:next|last|this|coming) (?:${DAY}|week(?:end)?|month|year)|on ${DAY}\\b(?!,? (?:the )?\\d|,? \\w+ \\d)|in ${AMOUNT} ${SPAN}|${AMOUNT} ${SPAN} (?:ago|from now))\\b`,
  'i',
);

/** What a reader of the conversation cannot see, by the words that ask for it. */
const UNSEEN: [RegExp, string][] = [
  [/\b(?:feels?|feeling|happy|satisfied|delighted|reassured|good experience)\b/i, 'what the user feels'],
  [
    /\b(?:cheapest|best|lowest|fastest)(?: \w+)? (?:possible|available|there is)\b/i,
    'offers that the agent may never show',
  ],
  [/\b(?:in|into|from) (?:the|our|their) (?:database|back ?end|crm|system|ledger)\b/i, "a backend's state"],
  [
    /\b(?:(?:receives?|gets?) (?:an?|the|their) (?:\w+ )?(?:e-?mail|sms|letter|parcel)|(?:e-?mail|parcel|package|money|refund) (?:\w+ )?(?:arrives|reaches))\b/i,
    'something that happens outside the conversation',
  ],
];

/** Problems in a scenario's wording. The patterns are English. */
export function wordingProblems(scenario: Scenario, hasClock: boolean): RatedProblem[] {
  const opening = 'The opening is not fixed, and all that follows depends on it. Write the first message out.';
  return [
    ...(buildScript(scenario).has(1) ? [] : [warning('generated_opening', ['opening_utterance'], opening)]),
    ...(hasClock || scenario.now ? [] : relativeDates(scenario).slice(0, 1)),
    ...undecidableGoal(scenario),
  ];
}

function relativeDates(scenario: Scenario): RatedProblem[] {
  const { opening_utterance, goal, intent, instructions, facts, constraints, interruptions, rules } = scenario;
  const texts: [Path, string | undefined][] = [
    [['opening_utterance'], opening_utterance],
    [['goal'], typeof goal === 'string' ? goal : JSON.stringify(goal)],
    [['intent'], intent],
    [['instructions'], instructions],
    [['facts'], describeFacts(facts)],
    ...constraints.map(({ utterance }, at): [Path, string | undefined] => [
      ['constraints', at, 'utterance'],
      utterance,
    ]),
    ...interruptions.map(({ utterance }, at): [Path, string] => [['interruptions', at, 'utterance'], utterance]),
    ...rules.map(({ say = [] }, at): [Path, string] => [['rules', at, 'say'], say.join('\n')]),
  ];
  return texts.flatMap(([path, text = '']) => {
    const [date] = RELATIVE_DATE.exec(text) ?? [];
    const message = `"${date}" means another date on every run. Freeze the clock with "now", here or in the project file.`;
    return date ? warning('relative_date', path, message) : [];
  });
}

function undecidableGoal({ goal }: Scenario): RatedProblem[] {
  if (typeof goal !== 'string') return [];
  const advice = 'Name what the agent must say or do, or write a structured goal.';
  for (const [pattern, what] of UNSEEN) {
    const [words] = pattern.exec(goal) ?? [];
    const message = `"${words}" is about ${what}, which cannot be decided from the conversation alone. ${advice}`;
    if (words) return [warning('undecidable_goal', ['goal'], message)];
  }
  const isVague =
    splitWords(goal).length < 2 ||
    /^(?:to )?(?:get|find|be|have) (?:some )?(?:help(?:ed)?|support|a chat)\W*$/i.test(goal);
  return isVague ? [warning('undecidable_goal', ['goal'], `This is too vague to be met or missed. ${advice}`)] : [];
}

/** Gives a check that flags each scenario that repeats one that it was given before. */
export function duplicateCheck(): (scenario: Scenario) => RatedProblem[] {
  const firsts = new Map<string, string>();
  const loosely = (_: string, value: unknown): unknown =>
    typeof value === 'string'
      ? value
          .toLowerCase()
          .replace(/\s+/g, ' ')
          .replace(/[.!? ]+$/, '')
      : value;
  return (scenario) => {
    const key = digest(JSON.parse(JSON.stringify(scenarioContent(scenario), loosely)));
    const first = firsts.get(key);
    if (first === undefined) firsts.set(key, scenario.id);
    const message = `This is ${first} again, which counts one case twice and narrows every interval. Remove it, or use replicates.`;
    return first === undefined ? [] : [warning('duplicate', ['id'], message)];
  };
}
