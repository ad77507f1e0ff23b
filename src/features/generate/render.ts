import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs, section } from '../../format/terminal.ts';
import { groupBy } from '../../stats/clusters.ts';
import { counted, shorten } from '../../util/text.ts';
import type { Generation, ToolCoverage } from './report.ts';

const SHOWN_RULES = 15;

export function renderGeneration(generation: Generation): string {
  const { folder, inSuite, wanted, model, scenarios, rules, tools, dropped, stoppedBecause } = generation;
  const written = scenarios.filter(({ status }) => status === 'written').length;
  const kept = scenarios.length > written ? `, and kept ${scenarios.length - written} that were there` : '';
  const kinds = groupBy(scenarios, ({ kind }) => kind).map((same) => `${same.length} ${same[0]?.kind}`);
  const [covered, uncovered] = [true, false].map((has) =>
    rules.filter((rule) => rule.scenarios.length > 0 === has),
  ) as [typeof rules, typeof rules];
  const fewer = `That is all that differs enough${model ? '' : ' without a model'}, of the ${wanted} asked for.`;
  return paragraphs(
    lines(
      paint('bold', `Wrote ${counted(written, 'scenario')} to ${folder}${kept}.`),
      kinds.length > 0 && kinds.join(', '),
      stoppedBecause
        ? paint('yellow', `Stopped early. ${stoppedBecause} The same command goes on from here.`)
        : scenarios.length < wanted && fewer,
      !inSuite && paint('yellow', `Add ${folder} to scenarios in the project file, or they will not run.`),
    ),
    section(
      'Writes',
      tools.map((tool) => [tool.name, describeTool(tool)]),
      Infinity,
    ),
    section(
      `${covered.length} of ${counted(rules.length, 'rule')} have scenarios`,
      covered.map(({ id, text, scenarios: own }) => [
        id,
        shorten(text, 70),
        own.length > 1 ? counted(own.length, 'scenario') : someOf(own),
      ]),
      SHOWN_RULES,
    ),
    section(
      'Rules that have none',
      uncovered.map(({ id, text, file, line }) => [id, `${file.replace(/.*\//, '')}:${line}`, shorten(text, 80)]),
      SHOWN_RULES,
    ),
    Math.max(covered.length, uncovered.length) > SHOWN_RULES &&
      paint('dim', '--json has every rule, and so does `sparring scenarios lint --json`.'),
    section(
      'Drafts that were dropped',
      dropped.map(({ reason, drafts }) => [String(drafts), reason]),
    ),
  );
}

function describeTool({ granted, refused, isTried, problem }: ToolCoverage): string {
  const counts = `${granted} to grant, ${refused} to refuse`;
  if (problem) return paint('yellow', `${refused > 0 ? counts : 'none'}: ${problem}`);
  return isTried || granted === 0 ? counts : `${counts}; not tried, as it is no fixture`;
}
