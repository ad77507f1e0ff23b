import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs } from '../../format/terminal.ts';
import { groupBy } from '../../stats/clusters.ts';
import { counted } from '../../util/text.ts';
import { coverageText } from '../policy/index.ts';
import type { LintFinding } from './finding.ts';
import type { LintReport } from './lint.ts';

/** One renamed tool is in every scenario, and must not bury the other findings. */
const MAX_PER_RULE = 10;

export function renderLint({ scenarios, errors, warnings, findings, runIds, policy }: LintReport): string {
  const lineCounts = new Map<string, number>();
  const shown: LintFinding[][] = [];
  const hidden: LintFinding[] = [];
  // Scenarios that share a YAML anchor share its line too, and one edit mends them all.
  const repeats = groupBy(findings, ({ file, line, field, message }, at) =>
    line ? `${file}:${line} ${field} ${message}` : at,
  );
  for (const same of repeats) {
    const kind = kindOf(same);
    lineCounts.set(kind, (lineCounts.get(kind) ?? 0) + 1);
    if (kind === 'invalid error' || (lineCounts.get(kind) ?? 0) <= MAX_PER_RULE) shown.push(same);
    else for (const finding of same) hidden.push(finding);
  }
  const rest = groupBy(hidden, (finding) => kindOf([finding])).map((same) =>
    counted(same.length, `more ${kindOf(same)}`),
  );
  const total =
    findings.length === 0 ? 'No problems' : `${counted(errors, 'error')} and ${counted(warnings, 'warning')}`;
  return paragraphs(
    lines(
      ...shown.map(renderFindings),
      rest.length > 0 && paint('dim', `And ${rest.join(', ')}; --json has them all.`),
    ),
    lines(
      paint('bold', `${total} in ${counted(scenarios, 'scenario')}.`),
      policy && `${coverageText(policy)}; --json lists them.`,
      runIds.length === 0 && paint('dim', "After a run, lint also checks unreached lines and the tools' results."),
    ),
  );
}

function kindOf([first]: readonly LintFinding[]): string {
  return `${first?.rule} ${first?.severity}`;
}

/** One line for findings that differ only in their scenario. */
function renderFindings(same: readonly LintFinding[]): string {
  const [{ severity, rule, file, line, field, message }] = same as [LintFinding];
  const place = file && line ? `${file}:${line}` : file;
  const what = [someOf(same.flatMap(({ scenario }) => scenario ?? [])), field].filter(Boolean).join(', ');
  const label = paint(
    severity === 'error' ? 'red' : 'yellow',
    same.length > 1 ? counted(same.length, severity) : severity,
  );
  return `${[place, label, what, message].filter(Boolean).join(': ')} ${paint('dim', `[${rule}]`)}`;
}
