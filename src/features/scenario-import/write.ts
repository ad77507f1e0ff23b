import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { scenarioToYaml } from '../../scenario/canonical.ts';
import { scenarioFileName } from '../../scenario/file-names.ts';
import { replaceFile } from '../../util/files.ts';
import { fromRoot } from '../../util/paths.ts';
import { readStamped, stamp } from '../../util/stamped-file.ts';
import type { Assessment, IdleFailure } from './assess.ts';
import type { ImportTarget } from './target.ts';
import type { Task } from './task.ts';

const DRAFT = 'Draft. Its verdict could be wrong until you mend this: ';
const JUDGED = "Only a model's judgement can fail an agent that does nothing here. Try one with: sparring audit";

export interface ImportedScenario {
  id: string;
  /** `kept` is a file that someone has edited or written. */
  status: 'written' | 'updated' | 'unchanged' | 'kept' | 'skipped';
  /** Relative to the project's root. */
  file?: string;
  /** It is in drafts/, outside the suite. */
  isDraft: boolean;
  /** Why its verdict could be wrong, or why it was skipped. */
  gaps: string[];
  /** What else was left out, or is checked in another way. */
  notes: string[];
  idleFailsBy?: IdleFailure;
}

export interface Destination {
  target: ImportTarget;
  folder: string;
  draftFolder: string;
  /** How the first line of each file names the source. */
  origin: string;
}

/** Writes one scenario to the suite or to the drafts, and moves an unedited file between the two. */
export function writeScenario(
  id: string,
  task: Task,
  assessment: Assessment,
  destination: Destination,
): ImportedScenario {
  const { scenario, gaps, idleFailsBy } = assessment;
  const { target, folder, draftFolder, origin } = destination;
  const notes = [...new Set(task.notes)];
  if (!scenario) return { id, status: 'skipped', isDraft: false, gaps, notes: [] };
  const draftPath = join(draftFolder, scenarioFileName(id));
  // A scenario stays where it is, since a second file with its id would break the suite.
  const known = target.inSuite.get(id);
  const suitePath = known && known !== draftPath ? known : join(folder, scenarioFileName(id));
  const currentPath = existsSync(suitePath) ? suitePath : draftPath;
  const current = readStamped(currentPath);
  const at = (path: string) => ({
    id,
    file: fromRoot(target.root, path),
    isDraft: path === draftPath,
    gaps,
    notes,
    idleFailsBy,
  });
  if (current?.isEdited) return { ...at(currentPath), status: 'kept' };

  const comments = [
    ...gaps.map((gap) => DRAFT + gap),
    ...(idleFailsBy === 'judge' ? [JUDGED] : []),
    ...notes,
    ...(task.comments ?? []),
  ];
  const body = comments.map(toComment).join('') + scenarioToYaml(scenario);
  if (current && current.detail !== origin && !current.text.endsWith(body)) {
    const reason = `A scenario imported ${current.detail} has this id. Give another --prefix, or delete that one.`;
    return { id, status: 'skipped', isDraft: false, gaps: [reason], notes: [] };
  }
  // Someone who has moved a draft into the suite has accepted these gaps, but not later ones.
  const isAccepted = currentPath === suitePath && gaps.every((gap) => current?.text.includes(toComment(DRAFT + gap)));
  const path = gaps.length === 0 || isAccepted ? suitePath : draftPath;
  if (path === currentPath && current?.text.endsWith(`overwritten.\n${body}`))
    return { ...at(path), status: 'unchanged' };
  if (path !== currentPath && readStamped(path)?.isEdited) return { ...at(currentPath), status: 'kept' };
  replaceFile(path, stamp('scenarios import', body, origin));
  if (current && path !== currentPath) rmSync(currentPath);
  return { ...at(path), status: current ? 'updated' : 'written' };
}

/** On one line, so that the source's text cannot become a field. */
function toComment(text: string): string {
  return `# ${text.replace(/[\s\p{Cc}]+/gu, ' ')}\n`;
}

export function findLeftOver(scenarios: readonly ImportedScenario[], destination: Destination): string[] {
  const { target, folder, draftFolder, origin } = destination;
  const current = new Set(scenarios.map(({ file }) => file));
  const inFolders = [folder, draftFolder]
    .filter(existsSync)
    .flatMap((place) => readdirSync(place).flatMap((name) => (name.endsWith('.yaml') ? join(place, name) : [])));
  return [...new Set(inFolders)]
    .filter((path) => !current.has(fromRoot(target.root, path)) && readStamped(path)?.detail === origin)
    .map((path) => fromRoot(target.root, path));
}
