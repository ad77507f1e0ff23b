import { matchesRegex } from '../../../check/text/pattern.ts';
import { csvLibrary } from '../../../config/libraries.ts';
import { shorten } from '../../../redact/cut.ts';
import type { FlatScenario } from '../../../scenario/scenario.ts';
import { asFields, asList, asText, type Fields } from '../../../wire/fields.ts';
import { ANY_ANSWER, type Task, wordsOf } from '../task.ts';
import { literalPattern } from './literal-pattern.ts';

const JUDGED = ['llm-rubric', 'g-eval', 'model-graded-closedqa', 'trajectory:goal-success'];
const CONTAINS = /^(i?)contains(?:-(any|all))?$/;
/** promptfoo's output is the whole transcript, with these marks around each message. */
const TRANSCRIPT_MARK = /\b(?:User|Assistant):|###STOP###|---/i;
const ANCHOR = /(?<![[\\])\^|(?<!\\)\$/;

type Criteria = Pick<FlatScenario, 'goal' | 'expect' | 'constraints'>;

/** Undefined if none of the assertions carries over. `render` fills in a value's variables. */
export function readAssertions(
  assertions: readonly unknown[],
  render: (value: unknown) => unknown,
  usersWords: string,
  { gaps, notes, comments = [] }: Task,
): Criteria | undefined {
  const expect: string[] = [];
  const required: string[] = [];
  const forbidden: string[] = [];

  function add(assertion: Fields): boolean {
    const isNegated = String(assertion.type).startsWith('not-');
    const type = String(assertion.type).replace(/^not-/, '');
    if (assertion.weight === 0 || type === 'cost' || type === 'latency') {
      notes.push(
        assertion.weight === 0
          ? 'An assertion of weight 0 is left out.'
          : `Its ${type} limit belongs in a release rule.`,
      );
      return true;
    }
    if (assertion.transform) return false;
    if (type === 'assert-set') {
      if (isNegated || Number(assertion.threshold ?? 1) < 1) return false;
      addAll(asList(assertion.assert));
      return true;
    }
    if (JUDGED.includes(type)) {
      const rubrics = [render(assertion.value)].flat().map(wordsOf);
      if (!rubrics.every(Boolean) || assertion.rubricPrompt) return false;
      if (assertion.threshold !== undefined)
        notes.push("A rubric's threshold is left out: the judge says pass or fail.");
      expect.push(...rubrics.map((rubric) => (isNegated ? `It is not true that: ${rubric}` : `${rubric}`)));
      return true;
    }
    const patterns = type === 'regex' || CONTAINS.test(type) ? patternsOf(type, render(assertion.value)) : [];
    // "Not all of these" allows each one alone.
    if (patterns.length === 0 || (isNegated && patterns.length > 1)) return false;
    (isNegated ? forbidden : required).push(...patterns);
    notes.push(
      "Text is looked for in the agent's answers, not the user's too, and in any case unless it has a capital.",
    );
    return true;
  }

  function addAll(all: readonly unknown[]): void {
    for (const assertion of all) {
      if (add(asFields(assertion))) continue;
      gaps.push(`Its ${asText(asFields(assertion).type) ?? 'linked'} assertion is not imported. Write a check for it.`);
      comments.push(JSON.stringify(assertion));
    }
  }

  addAll(assertions);
  for (const pattern of required.filter((each) => isFoundIn(usersWords, each))) {
    gaps.push(
      `The user's own words hold ${shorten(pattern, 60)}, which satisfies promptfoo. Keep that check only if the agent has to say it.`,
    );
  }
  if (expect.length + required.length + forbidden.length === 0) return undefined;
  return {
    goal: required.length > 0 ? { checker: { name: 'must_state', details: required } } : ANY_ANSWER,
    expect,
    constraints: forbidden.length > 0 ? [{ checker: { name: 'never_say', text: forbidden }, critical: false }] : [],
  };
}

function isFoundIn(text: string, pattern: string): boolean {
  try {
    return matchesRegex(pattern, text);
  } catch (error) {
    // An invalid pattern is reported when the scenario is parsed.
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

/** The patterns that all have to be found. None if the value is about the transcript's layout. */
function patternsOf(type: string, value: unknown): string[] {
  const [, ignoresCase, which] = CONTAINS.exec(type) ?? [];
  const isList = which !== undefined && typeof value === 'string';
  const values = isList ? splitAtCommas(value) : [value].flat();
  const texts = values.flatMap((one) => asText(one) ?? []);
  if (texts.length === 0 || texts.length < values.length || texts.some((text) => TRANSCRIPT_MARK.test(text))) return [];
  if (type === 'regex') return texts.some((text) => ANCHOR.test(text)) ? [] : texts.map((text) => `/${text}/`);
  const groups = which === 'all' ? texts.map((text) => [text]) : [texts];
  return groups.map((group) => literalPattern(group, Boolean(ignoresCase)));
}

function splitAtCommas(text: string): string[] {
  const [cells = []] = csvLibrary().parse<string[]>(text.replace(/,\s+"/g, ',"'), { delimiter: ',' }).data;
  return cells.map((cell) => cell.trim()).filter(Boolean);
}
