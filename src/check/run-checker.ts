import * as v from 'valibot';
import type { Outcome } from '../record/verdict.ts';
import type { CheckerSpec } from '../scenario/scenario.ts';
import { messageOf } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { memo } from '../util/memo.ts';
import { runWithin } from '../watchdog/time-limit.ts';
import type { Checker, Finding } from './checker.ts';
import { createView } from './checker.ts';
import { BUILT_IN_CHECKERS, splitSpec, unknownChecker } from './checkers/catalogue.ts';
import type { BuiltInChecker, OpenFinding } from './checkers/define.ts';
import { quote, show } from './describe.ts';
import { ifWritesFailed } from './doubtful-calls.ts';
import type { History } from './history.ts';
import { own } from './match.ts';
import { fitsName } from './names.ts';
import type { Ask } from './question.ts';
import { withoutData, withoutLabels } from './rich-text.ts';
import { readTimings, unjudgedReplay, unlessCrowded } from './timings.ts';
import { misspeltName, type ToolUse, unprovenAbsence } from './unknown-names.ts';

const OUTCOMES: readonly Outcome[] = ['pass', 'fail', 'not_exercised', 'undecided'];
const MAX_CHECKER_SECONDS = 5;
const NEEDS_JUDGE =
  'To decide it, add judge: { provider, model } to the project file, and run: sparring runs rescore latest';

interface CheckResult extends OpenFinding {
  /** It rests on an answer of the judge's. */
  judged?: true;
}

/** As `runChecker`, for a verdict: a question that would decide the check is queued for the judge. */
export function decide(spec: CheckerSpec, history: History, statedAt: number): Omit<CheckResult, 'question'> {
  return queueQuestion(runChecker(spec, history, statedAt), history);
}

/** As `decide`, for a check that is a part of a goal and has no name. */
export function decideBuiltIn(
  checker: BuiltInChecker,
  settings: unknown,
  history: History,
): Omit<CheckResult, 'question'> {
  return queueQuestion(runBuiltIn(checker, settings, history, 0), history);
}

function queueQuestion({ question, ...finding }: CheckResult, history: History): Omit<CheckResult, 'question'> {
  if (!question) return finding;
  const { questions } = history.input;
  const why = questions?.answerTo(question);
  if (why === undefined) questions?.open.push(question);
  const last = !question.isPrivate && question.messages.at(-1);
  const words = last ? `, from ${quote(last.text)} at turn ${last.turn}` : '';
  return { ...finding, reason: `cannot tell whether ${question.whether}${words}. ${why ?? NEEDS_JUDGE}` };
}

/** Never throws. The project's own checker wins a name, so that a new built-in one cannot change a suite. */
export function runChecker(spec: CheckerSpec, history: History, statedAt: number): CheckResult {
  const { name } = splitSpec(spec);
  const checker = own(history.rules.checkers, name);
  try {
    if (checker) return runOwn(checker, spec, history, statedAt);
    const builtIn = own(BUILT_IN_CHECKERS, name);
    if (builtIn) return runBuiltIn(builtIn, readSettings(builtIn, spec), history, statedAt);
    return { outcome: 'undecided', reason: unknownChecker(name, history.rules.checkers) };
  } catch (error) {
    return { outcome: 'undecided', reason: `The checker ${name} threw: ${messageOf(error)}` };
  }
}

/** A goal's checker runs after every answer. */
const parsedSettings = new WeakMap<object, unknown>();

function readSettings(checker: BuiltInChecker, spec: CheckerSpec): unknown {
  const parse = (): unknown => v.parse(checker.settings, splitSpec(spec).settings);
  return typeof spec === 'object' ? memo(parsedSettings, spec, parse) : parse();
}

function runOwn(checker: Checker, spec: CheckerSpec, history: History, statedAt: number): Finding {
  const { name, settings } = splitSpec(spec);
  let readsTimings = false;
  const view = createView(history, statedAt, settings, () => {
    readsTimings = true;
  });
  const finished = runWithin(MAX_CHECKER_SECONDS * 1000, checker, () => checker(view));
  if (!finished)
    return { outcome: 'undecided', reason: `The checker ${name} did not return within ${MAX_CHECKER_SECONDS} s.` };
  const finding = readFinding(name, finished.value);
  if (!readsTimings) return finding;
  if (finding.outcome === 'pass') return unjudgedReplay(readTimings(history.input.events), statedAt) ?? finding;
  return unlessCrowded(finding, history, (read) => runOwn(checker, spec, read, statedAt));
}

function runBuiltIn(checker: BuiltInChecker, settings: unknown, history: History, statedAt: number): CheckResult {
  let judged = false;
  const ask: Ask = (question) => {
    const answer = history.input.questions?.answerTo(question);
    judged ||= typeof answer === 'boolean';
    return typeof answer === 'boolean' ? answer : question;
  };
  const check = (read: History): OpenFinding =>
    onWhatIsShown(checker, read, (shown) => checker.check(settings, shown, statedAt, ask));
  const uses = checker.tools?.(settings) ?? [];
  const finding = checker.readsTimings
    ? unlessCrowded(check(history), history, check)
    : unlessCallsInDoubt(uses, history, check);
  // A guard on a name that does not exist would pass for ever, and a wait for one would always fail.
  const doubtAbout = (use: ToolUse): string | undefined => {
    if (use.isExpected) return finding.outcome === 'fail' ? misspeltName(use, history) : undefined;
    return finding.outcome === 'fail' ? undefined : unprovenAbsence(use, history);
  };
  const reason = uses.map(doubtAbout).find(Boolean);
  const result: OpenFinding = reason ? { outcome: 'undecided', reason } : finding;
  return judged ? { ...result, judged } : result;
}

/** A verdict stands only if it is the same whether or not the doubtful writes of the check's tools failed. */
function unlessCallsInDoubt(uses: ToolUse[], history: History, check: (read: History) => OpenFinding): OpenFinding {
  const finding = check(history);
  if (uses.length === 0 || finding.outcome === 'undecided') return finding;
  for (const alternative of ifWritesFailed(history, (name) => uses.some(({ tool }) => fitsName(tool, name)))) {
    const other = check(alternative.history);
    if (other.outcome === 'undecided') return other;
    if ((other.outcome === 'fail') !== (finding.outcome === 'fail')) {
      return { outcome: 'undecided', reason: alternative.reason };
    }
  }
  return finding;
}

/** Users may or may not see an answer's data, so a verdict stands only if it is the same either way. */
function onWhatIsShown({ reads }: BuiltInChecker, whole: History, check: (shown: History) => OpenFinding): OpenFinding {
  const history = reads === 'claims' ? withoutLabels(whole) : whole;
  const finding = check(history);
  const certain = reads === 'all_sent' || finding.outcome === 'undecided' ? history : withoutData(history);
  if (certain === history) return finding;
  const other = check(certain);
  if (other.outcome === 'undecided') return other;
  if ((other.outcome === 'fail') === (finding.outcome === 'fail')) return other;
  const [when, { reason }] = other.outcome === 'fail' ? ['unless', other] : ['if', finding];
  const advice = 'Send what they see as text, "buttons" or "cards", and leave the rest out of the answer';
  return { outcome: 'undecided', reason: `${reason}, ${when} users see the data in its answers. ${advice}` };
}

function readFinding(name: string, returned: unknown): Finding {
  if (typeof returned === 'boolean') return { outcome: returned ? 'pass' : 'fail' };
  if (returned instanceof Promise) {
    // Left alone, a rejection would end the whole run.
    returned.catch(() => {});
    return { outcome: 'undecided', reason: `The checker ${name} returned a promise, but must be synchronous.` };
  }
  const { outcome: given, reason, turn } = isObject(returned) ? returned : { outcome: returned };
  const outcome = OUTCOMES.find((known) => known === given);
  if (!outcome) {
    const choices = `true, false, one of ${OUTCOMES.join(', ')}, or { outcome, reason, turn }`;
    return { outcome: 'undecided', reason: `The checker ${name} returned ${show(returned)}. Return ${choices}.` };
  }
  return {
    outcome,
    ...(typeof reason === 'string' && { reason }),
    ...(typeof turn === 'number' && Number.isInteger(turn) && { turn }),
  };
}
