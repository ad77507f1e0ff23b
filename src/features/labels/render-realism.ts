import { lines, paint, paragraphs, section } from '../../format/terminal.ts';
import type { RunManifest } from '../../store/manifest.ts';
import { shorten } from '../../util/text.ts';
import { realismNextStep } from './advice.ts';
import type { RatedConversation, Realism } from './realism.ts';
import { finePercent, realismText } from './render-agreement.ts';

/** What `simulated-users` prints. */
export function renderSimulatedUser(realism: Realism, run: RunManifest): string {
  const { name, model = 'rules', version } = run.simulated_user ?? {};
  return paragraphs(
    lines(
      realismHeadline(realism),
      paint('dim', `${name} (${model}), version ${version}, on suite ${run.suite_digest}`),
    ),
    renderRejected(realism),
    !realism.validated && `Next: ${realismNextStep(realism, run)}`,
  );
}

export function realismHeadline(realism: Realism): string {
  const { validated, sampled, minimum, confidence } = realism;
  const verdict = validated ? paint('green', 'Validated') : paint('yellow', 'Not validated');
  if (sampled === 0) return `${verdict}: no conversation of this simulated user on this suite has been rated.`;
  const stricter = ` The sample was enlarged after a rejection, so the bound is taken at ${finePercent(confidence)} confidence.`;
  const history = confidence > 0.95 ? stricter : '';
  return `${verdict}: ${realismText(realism)} against a minimum of ${finePercent(minimum)}.${history}`;
}

export function renderRejected({ rejected }: Realism): string {
  return section('Rated unrealistic', rejected.map(ratedRow));
}

export function ratedRow({ scenario, replicate, labels }: RatedConversation): [string, string] {
  const answers = labels.map(
    ({ rater, passed, note }) => `${rater} ${passed ? 'yes' : 'no'}${note ? ` (${note})` : ''}`,
  );
  return [`${scenario}${replicate > 0 ? ` #${replicate}` : ''}`, shorten(answers.join(', '), 160)];
}
