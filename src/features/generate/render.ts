import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs, section } from '../../format/terminal.ts';
import { shorten } from '../../redact/cut.ts';
import { groupBy } from '../../stats/clusters.ts';
import { counted } from '../../util/text.ts';
import type { Generation, ToolCoverage } from './report.ts';

const SHOWN_RULES = 15;

export function renderGeneration(generation: Generation): string {
  const {
    folder,
    draftFolder,
    inSuite,
    wanted,
    total,
    model,
    scenarios,
    removed,
    outdated,
    rules,
    unsettled,
    tools,
    dropped,
    stoppedBecause,
  } = generation;
  const written = scenarios.filter(({ status, isDraft }) => status === 'written' && !isDraft).length;
  const drafts = scenarios.filter(({ isDraft }) => isDraft).length;
  const kept = total > written + drafts ? `, and kept ${total - written - drafts} that were there` : '';
  const kinds = groupBy(scenarios, ({ kind }) => kind).map((same) => `${same.length} ${same[0]?.kind}`);
  const [covered, uncovered] = [true, false].map((has) =>
    rules.filter((rule) => rule.scenarios.length > 0 === has),
  ) as [typeof rules, typeof rules];
  const fewer = `That is all that differs enough${model ? '' : ' without a model'}, of the ${wanted} asked for.`;
  return paragraphs(
    lines(
      paint('bold', `Wrote ${counted(written, 'scenario')} to ${folder}${kept}.`),
      kinds.length > 0 && `${kinds.join(', ')}${drafts > 0 ? ', counting the drafts' : ''}`,
      stoppedBecause
        ? paint('yellow', `Stopped early. ${stoppedBecause} The same command goes on from here.`)
        : total < wanted && fewer,
      drafts > 0 &&
        paint(
          'yellow',
          `${counted(drafts, 'more is', 'more are')} in ${draftFolder}, as a rule could not be read${model ? '' : ' without a model'}. The top of each says what to confirm before you move it to ${folder}.`,
        ),
      removed > 0 &&
        `The policy or what is assumed of it has changed, so the ${removed} that nobody had edited were removed and made again.`,
      outdated.length > 0 &&
        paint(
          'yellow',
          `These were edited or accepted before the policy changed, and may be out of date: ${someOf(outdated)}`,
        ),
      !inSuite && paint('yellow', `Add ${folder} to scenarios in the project file, or they will not run.`),
    ),
    section(
      'Writes',
      tools.map((tool) => [tool.name, describeTool(tool)]),
      Infinity,
    ),
    lines(
      section(
        'Sentences to settle',
        unsettled.map(({ id, quoted, drafts }) => [id, counted(drafts, 'draft'), shorten(quoted, 160)]),
        SHOWN_RULES,
      ),
      unsettled.length > 0 &&
        paint('dim', 'If one never changes whether a call is made: sparring scenarios generate --assume RULE'),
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

function describeTool({ granted, refused, drafts, isTried, problem }: ToolCoverage): string {
  if (problem) return paint('yellow', `none: ${problem}`);
  const counts = `${granted} to grant, ${refused} to refuse${drafts > 0 ? `, ${counted(drafts, 'draft')}` : ''}`;
  return isTried || granted === 0 ? counts : `${counts}; not tried, as it is no fixture`;
}
