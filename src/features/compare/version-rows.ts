// What is said of several versions, in the terminal, in Markdown and in the viewer.
import { countOf, duration, ratioText, signedPoints, signedRange } from '../../format/numbers.ts';
import { grouped } from '../../util/text.ts';
import { breachRows } from '../summary/index.ts';
import { AMOUNT_WORDS, absentText, costText, ratioRange } from './render-amounts.ts';
import { MEASURES, type Version, type VersionPair, type VersionsComparison } from './versions.ts';

export const VERSION_HEADINGS = ['Version', 'Passed', 'Cost', 'Per success', 'Latency', 'Beaten by'];

export function listVersionAlerts({ versions }: VersionsComparison): string[] {
  return versions.flatMap(({ name, alerts }) => alerts.map((text) => `${name}: ${text}`));
}

export function listVersionCaveats({ versions, notRun = [] }: VersionsComparison): string[] {
  return [
    ...versions.flatMap(({ name, caveats }) => caveats.map((text) => `${name}: ${text}`)),
    ...notRun.map((name) => `${name} was not run, because an earlier run could not finish.`),
  ];
}

export function listFindings({ versions }: VersionsComparison): string[] {
  const findings = versions.flatMap(describeVersion);
  return findings.length > 0 ? findings : ['No version is shown to be beaten on all of success, cost and latency.'];
}

export function versionBreachRows({ versions }: VersionsComparison): string[][] {
  return versions.flatMap(({ name, breaches }) => breachRows(breaches).map((row) => [name, ...row]));
}

export function versionGapRows({ versions }: VersionsComparison): string[][] {
  return versions.flatMap(({ name, gaps }) => gaps.map(({ reason, nextStep }) => [name, `${reason}. ${nextStep}`]));
}

export function describeVersion({ name, beatenBy, cheaperAndFaster }: Version): string[] {
  if (beatenBy.length > 0) return [`${name} is beaten by ${beatenBy.join(' and ')} on success, cost and latency.`];
  if (cheaperAndFaster.length === 0) return [];
  return [
    `${name} is costlier and slower than ${cheaperAndFaster.join(' and ')}, and is not shown to pass more often.`,
  ];
}

export function versionRow(version: Version): string[] {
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
  return MEASURES.map((measure) => `${measure} ${testText(pair, measure)}`);
}

/** Such as "4.7× (4.4× to 5.0×) costlier". */
export function testText(pair: VersionPair, measure: (typeof MEASURES)[number]): string {
  const words = { success: { better: 'better', worse: 'worse' }, ...AMOUNT_WORDS };
  const { verdict, change, interval, pairs } = pair[measure];
  const word = verdict === 'better' || verdict === 'worse' ? words[measure][verdict] : verdict;
  const isRate = measure === 'success';
  const size = change !== undefined && (isRate ? `${signedPoints(change, pairs)} points` : ratioText(change));
  const range = interval && `(${isRate ? signedRange(interval, pairs) : ratioRange(interval)})`;
  return [size, range, word].filter(Boolean).join(' ');
}
