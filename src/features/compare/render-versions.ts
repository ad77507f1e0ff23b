import type { Layout } from '../../format/layout.ts';
import { countOf, duration, ratioText, signedPoints, signedRange } from '../../format/numbers.ts';
import { paragraphs, TERMINAL } from '../../format/terminal.ts';
import { counted, grouped } from '../../util/text.ts';
import { breachRows } from '../summary/index.ts';
import { AMOUNT_WORDS, absentText, costText, ratioRange } from './render-amounts.ts';
import { MEASURES, type Version, type VersionPair, type VersionsComparison } from './versions.ts';

const HEADINGS = ['Version', 'Passed', 'Cost', 'Per success', 'Latency', 'Beaten by'];
const WORDS = { success: { better: 'better', worse: 'worse' }, ...AMOUNT_WORDS };

export function renderVersions(
  { versions, comparisons, notRun = [] }: VersionsComparison,
  layout: Layout = TERMINAL,
): string {
  const said = (key: 'alerts' | 'caveats'): string[] =>
    versions.flatMap((version) => version[key].map((text) => `${version.name}: ${text}`));
  const findings = versions.flatMap(describeVersion);
  const [first] = versions;
  const isShown = (one: VersionPair): boolean =>
    one.base === first?.name || MEASURES.some((measure) => ['better', 'worse'].includes(one[measure].verdict));
  const pairRows = comparisons
    .filter(isShown)
    .map((one) => [`${one.candidate} against ${one.base}`, ...listTests(one)]);
  const gaps = versions.flatMap(({ name, gaps }) =>
    gaps.map(({ reason, nextStep }) => [name, `${reason}. ${nextStep}`]),
  );
  return paragraphs(
    layout.sentences(
      ...said('alerts').map((alert) => ['red', alert] as const),
      ...(findings.length > 0
        ? findings
        : ['No version is shown to be beaten on all of success, cost and latency.']
      ).map((finding) => ['bold', finding] as const),
      ...[
        ...said('caveats'),
        ...notRun.map((name) => `${name} was not run, because an earlier run could not finish.`),
      ].map((caveat) => ['yellow', caveat] as const),
    ),
    layout.section(
      'Critical checks broken',
      versions.flatMap(({ name, breaches }) => breachRows(breaches).map((row) => [name, ...row])),
    ),
    layout.table(HEADINGS, versions.map(versionRow)),
    layout.section(
      `Differences, with 95% intervals (verdicts corrected for ${counted(comparisons.length, 'comparison')})`,
      pairRows,
      Infinity,
    ),
    layout.section('Not measured', gaps),
  );
}

export function describeVersion({ name, beatenBy, cheaperAndFaster }: Version): string[] {
  if (beatenBy.length > 0) return [`${name} is beaten by ${beatenBy.join(' and ')} on success, cost and latency.`];
  if (cheaperAndFaster.length === 0) return [];
  return [
    `${name} is costlier and slower than ${cheaperAndFaster.join(' and ')}, and is not shown to pass more often.`,
  ];
}

function versionRow(version: Version): string[] {
  const { name, model, passed, of, unscored, cost, costPerSuccess, latencyMs, gaps, beatenBy } = version;
  const noCost = absentText(gaps.find(({ because }) => because !== 'replayed' && because !== 'not_timed'));
  const noTime = absentText(gaps.find(({ because }) => because !== 'no_price' && because !== 'no_usage'));
  return [
    model && model !== name ? `${name} (${model})` : name,
    countOf({ passed, of: of + unscored }) + (unscored > 0 ? `, ${grouped(unscored)} unscored` : ''),
    cost === null ? noCost : costText(cost),
    costPerSuccess === null ? (cost === null ? noCost : 'no success') : costText(costPerSuccess),
    latencyMs === null ? noTime : duration(latencyMs),
    beatenBy.join(', '),
  ];
}

/** Such as "cost 4.7× (4.4× to 5.0×) costlier", for each measure. */
export function listTests(pair: VersionPair): string[] {
  return MEASURES.map((measure) => {
    const { verdict, change, interval, pairs } = pair[measure];
    const word = verdict === 'better' || verdict === 'worse' ? WORDS[measure][verdict] : verdict;
    const isRate = measure === 'success';
    const size = change !== undefined && (isRate ? `${signedPoints(change, pairs)} points` : ratioText(change));
    const range = interval && `(${isRate ? signedRange(interval, pairs) : ratioRange(interval)})`;
    return [measure, size, range, word].filter(Boolean).join(' ');
  });
}
