import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs, section } from '../../format/terminal.ts';
import { counted } from '../../util/text.ts';
import type { VariantOutcome, Varied } from './vary.ts';

export function renderVariants({ folder, inSuite, variants }: Varied): string {
  const having = (wanted: VariantOutcome['status']): VariantOutcome[] =>
    variants.filter(({ status }) => status === wanted);
  const others = (['updated', 'unchanged', 'skipped'] as const).flatMap((status) =>
    having(status).length > 0 ? `${having(status).length.toLocaleString('en')} ${status}` : [],
  );
  const skipped = new Map<string, { kind: string; reason: string; bases: string[] }>();
  for (const { of, kind, reason = '' } of having('skipped')) {
    const group = skipped.get(kind + reason) ?? { kind, reason, bases: [] };
    group.bases.push(of);
    skipped.set(kind + reason, group);
  }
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
      [...skipped.values()].map(({ kind, reason, bases }) => [kind, `${reason}: ${someOf(bases)}`]),
    ),
  );
}
