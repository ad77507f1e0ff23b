import type { Layout } from '../../format/layout.ts';
import { paragraphs, TERMINAL } from '../../format/terminal.ts';
import { counted } from '../../util/text.ts';
import {
  listFindings,
  listTests,
  listVersionAlerts,
  listVersionCaveats,
  VERSION_HEADINGS,
  versionBreachRows,
  versionGapRows,
  versionRow,
} from './version-rows.ts';
import { MEASURES, type VersionPair, type VersionsComparison } from './versions.ts';

export function renderVersions(compared: VersionsComparison, layout: Layout = TERMINAL): string {
  const { versions, comparisons } = compared;
  const [first] = versions;
  const isShown = (one: VersionPair): boolean =>
    one.base === first?.name || MEASURES.some((measure) => ['better', 'worse'].includes(one[measure].verdict));
  const pairRows = comparisons
    .filter(isShown)
    .map((one) => [`${one.candidate} against ${one.base}`, ...listTests(one)]);
  return paragraphs(
    layout.sentences(
      ...listVersionAlerts(compared).map((alert) => ['red', alert] as const),
      ...listFindings(compared).map((finding) => ['bold', finding] as const),
      ...listVersionCaveats(compared).map((caveat) => ['yellow', caveat] as const),
    ),
    layout.section('Critical checks broken', versionBreachRows(compared)),
    layout.table(VERSION_HEADINGS, versions.map(versionRow)),
    layout.section(
      `Differences, with 95% intervals (verdicts corrected for ${counted(comparisons.length, 'comparison')})`,
      pairRows,
      Infinity,
    ),
    layout.section('Not measured', versionGapRows(compared)),
  );
}
