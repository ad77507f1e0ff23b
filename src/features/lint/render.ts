import { lines, paint, paragraphs } from '../../format/terminal.ts';
import { counted } from '../../util/text.ts';
import type { LintFinding } from './finding.ts';
import type { LintReport } from './lint.ts';

/** One renamed tool is in every scenario, and must not bury the other findings. */
const MAX_PER_RULE = 10;

export function renderLint({ scenarios, errors, warnings, findings, runIds }: LintReport): string {
  const counts = new Map<string, number>();
  // Scenarios that share a YAML anchor share its line too, and one edit mends them all.
  const places = new Map(
    findings.toReversed().map((found, at) => [`${found.file}:${found.line ?? -at} ${found.message}`, found]),
  );
  const distinct = [...places.values()].reverse();
  const shown = distinct.filter(({ rule, severity }) => {
    const key = `${rule} ${severity}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return rule === 'invalid' || (counts.get(key) ?? 0) <= MAX_PER_RULE;
  });
  const hidden = [...counts]
    .filter(([key, count]) => count > MAX_PER_RULE && key !== 'invalid error')
    .map(([key, count]) => counted(count - MAX_PER_RULE, `more ${key}`));
  const total =
    findings.length === 0 ? 'No problems' : `${counted(errors, 'error')} and ${counted(warnings, 'warning')}`;
  return paragraphs(
    lines(
      ...shown.map(renderFinding),
      hidden.length > 0 && paint('dim', `And ${hidden.join(', ')}; --json has them all.`),
    ),
    lines(
      paint('bold', `${total} in ${counted(scenarios, 'scenario')}.`),
      runIds.length === 0 && paint('dim', "After a run, lint also checks unreached lines and the tools' results."),
    ),
  );
}

function renderFinding({ severity, rule, file, line, scenario, field, message }: LintFinding): string {
  const place = file && line ? `${file}:${line}` : file;
  const what = [scenario, field].filter(Boolean).join(', ');
  const label = paint(severity === 'error' ? 'red' : 'yellow', severity);
  return `${[place, label, what, message].filter(Boolean).join(': ')} ${paint('dim', `[${rule}]`)}`;
}
