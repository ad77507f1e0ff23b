import { lines, paint, paragraphs, section, table } from '../../../format/terminal.ts';
import { shorten } from '../../../redact/cut.ts';
import { counted } from '../../../util/text.ts';
import type { FactDrafts } from './draft-facts.ts';

export function renderFactDrafts({ file, status, checks, skipped, stoppedBecause }: FactDrafts): string {
  const count = counted(checks.length, 'known_fact check');
  const headline = {
    written: `Drafted ${count} in ${file}.`,
    kept: `Found ${count}, but ${file} was edited, so it is left alone. Delete it, or give another --out.`,
    none: 'Found no new fact to check.',
  }[status];
  return paragraphs(
    lines(
      paint('bold', headline),
      stoppedBecause && paint('yellow', `Stopped early. ${stoppedBecause} The same command goes on from here.`),
      table(
        checks.map(({ about, value, needsJudge, text }) => [
          about,
          value,
          paint('dim', shorten(text, 70)),
          needsJudge ? paint('yellow', 'takes a judge') : '',
        ]),
        '  ',
      ),
      status === 'written' && 'Read them, and move those that you want to every_conversation in the project file.',
    ),
    section(
      'Figures that gave no check',
      skipped.map(({ text, reason }) => [shorten(text, 60), paint('dim', reason)]),
      Infinity,
    ),
  );
}
