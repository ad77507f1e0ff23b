import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs } from '../../format/terminal.ts';
import { PEER_FORMATS } from '../../scenario/peer-format.ts';
import { counted, grouped } from '../../util/text.ts';
import { indexBy } from '../metrics/index.ts';
import type { ScenarioImport } from './import-scenarios.ts';
import type { ImportedScenario } from './write.ts';

const MAX_REASONS = 12;

export function renderImport({ format, folder, draftFolder, scenarios, leftOver, warnings }: ScenarioImport): string {
  const having = (...wanted: ImportedScenario['status'][]): ImportedScenario[] =>
    scenarios.filter(({ status }) => wanted.includes(status));
  const imported = having('written', 'updated', 'unchanged');
  const drafts = imported.filter(({ isDraft }) => isDraft);
  const ready = imported.filter(({ isDraft }) => !isDraft);
  const judged = ready.filter(({ idleFailsBy }) => idleFailsBy === 'judge').map(({ id }) => id);
  const kept = having('kept').map(({ file = '' }) => file);
  const statuses = (['written', 'updated', 'unchanged', 'kept', 'skipped'] as const).flatMap((status) =>
    having(status).length > 0 ? `${grouped(having(status).length)} ${status}` : [],
  );
  return paragraphs(
    lines(
      `${paint('bold', counted(ready.length, 'scenario'))} in ${folder}` +
        (drafts.length > 0 ? `, and ${paint('bold', counted(drafts.length, 'draft'))} in ${draftFolder}.` : '.'),
      paint('dim', `From ${PEER_FORMATS[format]}: ${statuses.join(', ')}`),
    ),
    byReason('Drafts, kept out of the suite because their verdicts could be wrong', drafts, 'gaps'),
    byReason('Drafts that were moved into the suite as they are', ready, 'gaps'),
    byReason('Skipped', having('skipped'), 'gaps'),
    byReason('Not carried over, or checked in another way', imported, 'notes'),
    judged.length > 0 &&
      `Only a model's judgement can fail an agent that does nothing in ${someOf(judged)}. To try such an agent: sparring audit`,
    kept.length > 0 && `Edited or written by hand, so left alone: ${someOf(kept)}`,
    leftOver.length > 0 && `No longer in the source, and not deleted: ${someOf(leftOver)}`,
    lines(...warnings.map((warning) => paint('yellow', warning))),
  );
}

function byReason(heading: string, scenarios: readonly ImportedScenario[], key: 'gaps' | 'notes'): string {
  const groups = indexBy(scenarios, (scenario) => scenario[key]);
  if (groups.size === 0) return '';
  return lines(
    paint('bold', heading),
    ...[...groups].slice(0, MAX_REASONS).flatMap(([reason, same]) => [
      `  ${reason}`,
      paint(
        'dim',
        `    ${someOf(
          same.map(({ id }) => id),
          3,
        )}`,
      ),
    ]),
    groups.size > MAX_REASONS && paint('dim', `  and ${groups.size - MAX_REASONS} more; --json has them all`),
  );
}
