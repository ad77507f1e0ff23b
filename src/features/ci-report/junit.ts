import { withoutSecrets } from '../../redact/secrets.ts';
import { sum } from '../../stats/descriptive.ts';
import type { ReportSubject } from './test-cases.ts';
import { buildTestCases, type TestCase, type TestSuite } from './test-cases.ts';

/** XML 1.0 cannot hold these at all, even as references. */
const FORBIDDEN = /(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

export function renderJunit(subject: ReportSubject): string {
  const suites = buildTestCases(subject);
  const counts = countCases(suites.flatMap(({ cases }) => cases));
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: 'sparring', ...counts })}>`,
    ...suites.map(renderSuite),
    '</testsuites>\n',
  ].join('\n');
}

function renderSuite({ name, cases }: TestSuite): string {
  const skipped = cases.filter(({ problem }) => problem?.kind === 'skipped').length;
  const opening = `  <testsuite${attributes({ name, ...countCases(cases), skipped })}>`;
  return [opening, ...cases.map((test) => renderCase(test, name)), '  </testsuite>'].join('\n');
}

function renderCase({ name, seconds = 0, problem }: TestCase, classname: string): string {
  const opening = `    <testcase${attributes({ classname, name, time: seconds.toFixed(3) })}`;
  if (!problem) return `${opening}/>`;
  // Some readers show only the attribute and others only the text, so both start with the cause.
  const { kind, lines } = problem;
  const element = `<${kind}${attributes({ message: lines[0] ?? kind })}>${lines.map(escaped).join('\n')}</${kind}>`;
  return `${opening}>\n      ${element}\n    </testcase>`;
}

function countCases(cases: readonly TestCase[]): Record<string, number | string> {
  const count = (kind: string): number => cases.filter(({ problem }) => problem?.kind === kind).length;
  const time = sum(cases, ({ seconds = 0 }) => seconds).toFixed(3);
  return { tests: cases.length, failures: count('failure'), errors: count('error'), time };
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escaped(String(value))}"`)
    .join('');
}

function escaped(text: string): string {
  return withoutSecrets(text)
    .replace(FORBIDDEN, '\ufffd')
    .replace(/[&<>"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}
