import { relative } from 'node:path';
import { lines, paint, paragraphs, section } from '../../format/terminal.ts';
import { shorten } from '../../redact/cut.ts';
import { counted } from '../../util/text.ts';
import type { Derivation, DraftEntry } from './derive.ts';

export function renderDerivation(derivation: Derivation): string {
  const { runId, conversations, seed, model, strata, drafts } = derivation;
  const written = drafts.filter(({ status }) => status === 'written').length;
  const folder = relative(process.cwd(), derivation.folder) || '.';
  const setting = [
    `${counted(conversations, 'conversation')} in run ${runId}`,
    `seed ${seed}`,
    model ? `read by ${model}` : 'no model',
  ];
  const earlier = drafts.length - written;
  return paragraphs(
    lines(
      paint('bold', `${counted(written, 'draft')} written to ${folder}`) +
        (earlier > 0 ? `, and ${earlier} from before left as they are` : ''),
      paint('dim', setting.join(' · ')),
      `Sampled: ${strata.map(({ stratum, sampled, of }) => `${sampled} of ${of} ${stratum}`).join(', ')}`,
      derivation.usersWereSimulated &&
        paint('yellow', 'The users in this log were simulated, so these drafts do not count as real traffic.'),
    ),
    section(
      'Drafts',
      drafts.map((draft) => [draft.id, draft.stratum, describe(draft)]),
      20,
    ),
    lines(
      derivation.verbatim
        ? 'E-mail addresses, phone and card numbers were replaced. Names and other details were not.'
        : 'Only lines and values that are known to be harmless were copied. Each draft says what it lacks.',
      'Git ignores the drafts. Read each one, then move it to your scenarios.',
    ),
  );
}

function describe({ status, goalTools = [] }: DraftEntry): string {
  if (status === 'written') return shorten(goalTools.join(', '), 70) || 'a prose goal';
  return paint('dim', status === 'kept' ? 'drafted before' : 'already in the suite');
}
