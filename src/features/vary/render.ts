import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs, section } from '../../format/terminal.ts';
import { groupBy } from '../../stats/clusters.ts';
import { counted, grouped } from '../../util/text.ts';
import type { VariantOutcome, Varied } from './vary.ts';

export function renderVariants({ folder, inSuite, variants }: Varied): string {
  const having = (wanted: VariantOutcome['status']): VariantOutcome[] =>
    variants.filter(({ status }) => status === wanted);
  const others = (['updated', 'unchanged', 'skipped'] as const).flatMap((status) =>
    having(status).length > 0 ? `${grouped(having(status).length)} ${status}` : [],
  );
  const skipped = groupBy(having('skipped'), ({ kind, reason }) => `${kind} ${reason}`);
  return paragraphs(
    lines(
      `${paint('bold', `Wrote ${counted(having('written').length, 'new variant')}`)} in ${folder}${others.length > 0 ? ` (${others.join(', ')})` : ''}.`,
      !inSuite && paint('yellow', `They are not in the suite yet. Add ${folder} to scenarios in the project file.`),
    ),
    section(
      'Edited, so left alone',
      having('kept').map(({ file = '' }) => [file]),
    ),
    section(
      'Skipped',
      skipped.map((same) => [same[0]?.kind ?? '', `${same[0]?.reason}: ${someOf(same.map(({ of }) => of))}`]),
    ),
  );
}
