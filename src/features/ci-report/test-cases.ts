import { shorten } from '../../redact/cut.ts';
import { sum } from '../../stats/descriptive.ts';
import { conversationKey, passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { type BaselineCheck, findingText } from '../baseline/index.ts';
import {
  brokenCheckRows,
  type Comparison,
  changeText,
  describeMismatches,
  describeVersion,
  flipText,
  isWhole,
  listCaveats,
  listFacts,
  listTests,
  notCompared,
  type VersionsComparison,
} from '../compare/index.ts';
import { describeRule, type GateReport, type RuleResult } from '../gate/index.ts';
import { type Breach, breachesIn, explainVerdict, showCommand } from '../metrics/index.ts';
import { breachText } from '../summary/index.ts';

type Kind = 'failure' | 'error' | 'skipped';

export interface TestCase {
  name: string;
  seconds?: number;
  problem?: { kind: Kind; lines: string[] };
}

export interface TestSuite {
  name: string;
  cases: TestCase[];
}

const MAX_TEXT = 2000;
const MAYBE_CHANCE = 'Lost, but one scenario alone could be chance.';
const GATE_KINDS: Record<string, Kind> = { FAIL: 'failure', INSUFFICIENT_EVIDENCE: 'error' };
const CHECK_KINDS = { no_regression: undefined, regression: 'failure', insufficient_evidence: 'error' } as const;
const FINDING_KINDS = { confirmed: 'failure', unscored: 'error', suspected: 'skipped', cleared: 'skipped' } as const;

/** Tools that read JUnit fail a build on any failure, so where a check or a gate decides, only it may fail. */
export function buildTestCases({ run, comparison, versions, against, gate }: ReportSubject): TestSuite[] {
  return [
    gate && { name: 'gate', cases: gateCases(gate) },
    against && { name: 'baseline', cases: checkCases(against) },
    comparison && { name: 'comparison', cases: comparisonCases(comparison) },
    versions && { name: 'versions', cases: versionCases(versions) },
    run && { name: run.manifest.system.name, cases: runCases(run, gate || against ? 'skipped' : 'failure') },
  ].filter((suite) => suite !== undefined);
}

function testCase(name: string, kind: Kind | undefined, ...lines: (string | undefined)[]): TestCase {
  const text = lines.flatMap((line) => (line ? shorten(line, MAX_TEXT) : []));
  return { name, problem: kind && { kind, lines: text } };
}

function runCases(run: StoredRun, failing: Kind): TestCase[] {
  const { replicates, first_replicate = 0, status, stopped_because } = run.manifest;
  const nameOf = (scenario: string, replicate: number): string =>
    replicates > 1 ? `${scenario} #${replicate}` : scenario;
  const caseOf = (result: Result): TestCase => {
    const { scenario, replicate, ending, agent_ms = [] } = result;
    const passed = passedOf(result);
    const kind = passed ? undefined : passed === false ? failing : result.verdict ? 'error' : 'skipped';
    const advice = `See it with: ${showCommand(run.id, result)}`;
    const test = testCase(nameOf(scenario, replicate), kind, ...explainVerdict(result), `Ended ${ending}.`, advice);
    return { ...test, seconds: sum(agent_ms, Number) / 1000 };
  };
  const stored = new Set(run.results().map(conversationKey));
  const missing = [...(status === 'complete' ? [] : run.scenarios().keys())].flatMap((scenario) =>
    Array.from({ length: replicates }, (_, index) => ({ scenario, replicate: first_replicate + index })),
  );
  const kind = status === 'stopped_early' ? 'skipped' : 'error';
  return [
    ...breachCases(breachesIn([run]), failing),
    ...run.results().map(caseOf),
    ...missing
      .filter((conversation) => !stored.has(conversationKey(conversation)))
      .map(({ scenario, replicate }) => testCase(nameOf(scenario, replicate), kind, 'Not run.', stopped_because)),
  ];
}

function comparisonCases(comparison: Comparison): TestCase[] {
  const kind = comparison.verdict === 'worse' ? 'failure' : isWhole(comparison) ? undefined : 'error';
  return [
    ...breachCases(comparison.breaches),
    ...brokenCheckCases(comparison),
    testCase('suite', kind, ...describeFigures(comparison)),
    ...lossCases(comparison),
    ...changeCases(comparison, 'skipped'),
    ...unpairedCases(comparison),
  ];
}

/** Each version against the first, which fails as the candidate of a comparison does. */
function versionCases({ versions, comparisons, notRun = [] }: VersionsComparison): TestCase[] {
  const cases = versions.slice(1).flatMap((version) => {
    const { name, alerts, caveats, breaches, whole } = version;
    const tested = comparisons.find(({ candidate }) => candidate === name);
    const kind = tested?.success.verdict === 'worse' ? 'failure' : whole ? undefined : 'error';
    const lines = [...alerts, ...(tested ? listTests(tested) : []), ...describeVersion(version), ...caveats];
    const broken = breachCases(breaches).map((one) => ({ ...one, name: `${name}: ${one.name}` }));
    return [...broken, testCase(name, kind, ...lines)];
  });
  return [...cases, ...notRun.map((name) => testCase(name, 'error', 'Not run.'))];
}

function checkCases(check: BaselineCheck): TestCase[] {
  const { outcome, sentence, comparison, suspects } = check;
  const rerun = new Set(suspects.map(({ scenario }) => scenario));
  return [
    ...breachCases(check.breaches),
    ...(comparison ? brokenCheckCases(comparison) : []),
    testCase('suite', CHECK_KINDS[outcome], sentence, ...(comparison ? describeFigures(comparison) : [])),
    ...suspects.map((finding) => testCase(finding.scenario, FINDING_KINDS[finding.status], findingText(finding))),
    ...(comparison ? lossCases(comparison) : []).filter(({ name }) => !rerun.has(name)),
    ...(comparison ? changeCases(comparison, 'error') : []),
    ...unpairedCases(comparison ?? check),
  ];
}

function describeFigures(comparison: Comparison): string[] {
  return [comparison.sentence, ...listCaveats(comparison), ...listFacts(comparison).map((fact) => fact.join(': '))];
}

function lossCases({ flipped, verdict }: Comparison): TestCase[] {
  const lost = flipped.filter(({ change }) => change === 'lost');
  return lost.map((flip) =>
    verdict === 'worse'
      ? testCase(flip.scenario, 'failure', flip.reason ?? 'Lost.', flipText(flip))
      : testCase(flip.scenario, 'skipped', MAYBE_CHANCE, flip.reason, flipText(flip)),
  );
}

function brokenCheckCases(comparison: Comparison): TestCase[] {
  const kind = comparison.verdict === 'worse' ? 'failure' : 'skipped';
  return brokenCheckRows(comparison).map(([check, text]) => testCase(`check ${check}`, kind, `Broken: it ${text}.`));
}

function breachCases(breaches: readonly Breach[], kind: Kind = 'failure'): TestCase[] {
  return breaches.map((breach) =>
    testCase(`critical check ${breach.check} in ${breach.scenario}`, kind, breachText(breach)),
  );
}

/** `doubt` marks a change that is not itself a loss, but could hide a regression. */
function changeCases({ changes }: Comparison, doubt: Kind): TestCase[] {
  return changes
    .filter(({ change }) => change !== 'renamed')
    .map((change) => {
      const kind = change.concern === 'lost' ? 'failure' : change.concern ? doubt : 'skipped';
      return testCase(change.scenario, kind, `Not paired: ${changeText(change)}.`, change.reason);
    });
}

function unpairedCases(comparison: Pick<Comparison, 'unpaired'>): TestCase[] {
  return notCompared(comparison).map(({ scenario, differs }) =>
    testCase(scenario, 'skipped', `Not paired: ${describeMismatches(differs)}.`),
  );
}

function gateCases(gate: GateReport): TestCase[] {
  return [
    testCase('decision', GATE_KINDS[gate.decision], decisionWithReasons(gate)),
    ...gate.rules.map((rule) =>
      testCase(rule.rule, GATE_KINDS[rule.decision], decisionWithReasons(rule), describeRule(rule, gate)),
    ),
    ...gate.relaxed.map((change) => testCase(change, 'skipped', 'Relaxed since the baseline.')),
  ];
}

/** What a file for CI reports on. Each part that is there gets a section. */
export interface ReportSubject {
  run?: StoredRun;
  comparison?: Comparison;
  versions?: VersionsComparison;
  against?: BaselineCheck;
  gate?: GateReport;
}

export function decisionWithReasons({ decision, reasons }: GateReport | RuleResult): string {
  return reasons.length > 0 ? `${decision} (${reasons.join(', ')})` : decision;
}
