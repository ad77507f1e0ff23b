import { existsSync, readdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import { scenarioToYaml } from '../../scenario/canonical.ts';
import type { Scenario, SuiteEntry } from '../../scenario/scenario.ts';
import { replaceFile } from '../../util/files.ts';
import { readStamped, stamp } from '../../util/stamped-file.ts';
import { digestRules, listRuleIds, quoteRule, type Rule, readStoredPolicy } from '../policy/index.ts';
import { type Draft, GENERATED_TAG } from './draft.ts';
import type { Review } from './review.ts';
import type { Sources } from './sources.ts';

/** In the first line of a file that was written to drafts/. In the suite, it has been read by someone. */
const UNPROVEN = 'draft';

export const DRAFTS = 'drafts/generated';

export interface Header {
  tested: readonly Rule[];
  /** Rules that may be in the way, and are taken not to be. */
  assumed: readonly Rule[];
  /** Rules that may call for one of its `undecided_writes`. */
  leftOpenBy: readonly Rule[];
  /** For a draft: what to confirm, and how to accept it. */
  doubt?: string;
}

export function writeScenario(path: string, scenario: Scenario, { tested, assumed, leftOpenBy, doubt }: Header): void {
  const list = (heading: string, rules: readonly Rule[]): string[] =>
    rules.length > 0 ? [heading, ...[...new Set(rules)].map(({ id, text }) => `  ${id}: ${text}`)] : [];
  const header = [
    ...(doubt ? [doubt] : []),
    ...list('It tests:', tested),
    ...list('It assumes that these leave its goal right:', assumed),
    ...list('It cannot tell whether these call for its undecided_writes:', leftOpenBy),
  ];
  const body = `${header.map((line) => `# ${line}\n`).join('')}${scenarioToYaml(scenario)}`;
  replaceFile(path, stamp('scenarios generate', body, doubt && UNPROVEN));
}

/** The line that says what a draft leaves to a person. Undefined for a scenario that can go into the suite. */
export function describeDoubt(
  { requests }: Draft,
  { unsettled = [], hasUnclearUnit }: Review,
  folder: string,
): string | undefined {
  if (unsettled.length === 0 && !hasUnclearUnit) return undefined;
  const wanted = requests.map(({ tool, isRefused }) => `${isRefused ? 'not call' : 'call'} ${tool}`).join(' and ');
  const doubts = [
    unsettled.length > 0 && `the agent must ${wanted} here, given ${unsettled.map(quoteRule).join(' and ')}`,
    hasUnclearUnit && 'the user means the amount in cents',
  ];
  return `Draft: confirm that ${doubts.filter(Boolean).join(', and that ')}. To accept it, move this file to ${folder}.`;
}

interface Cleared {
  entries: SuiteEntry[];
  removed: number;
  /** Files that someone has edited or accepted under another policy, which may be wrong now. */
  outdated: string[];
}

/** Any change to a policy may overturn any scenario or draft, so those that nobody has edited are removed, to be made again. */
export function clearAfterChange({ root, suite }: Project, { rules, assumed }: Sources): Cleared {
  const stored = readStoredPolicy(root);
  const ids = new Set(rules.map(({ id }) => id));
  const isRewritten = stored !== undefined && stored.digest !== digestRules(rules);
  const hasChanged = isRewritten || (stored !== undefined && String(stored.assumed ?? []) !== String(assumed));
  const outdated = new Set<string>();
  let removed = 0;
  /** Whether the file stays. A draft that was moved to the suite has been accepted by someone. */
  function keeps(file: string, isDraft: boolean): boolean {
    const written = hasChanged ? readStamped(resolve(root, file)) : undefined;
    if (!written) return true;
    if (written.isEdited || (!isDraft && written.detail === UNPROVEN)) {
      if (isRewritten && (isDraft || written.detail === UNPROVEN)) outdated.add(file);
      return true;
    }
    rmSync(resolve(root, file));
    removed++;
    return false;
  }
  const entries = suite.entries.filter(
    ({ scenario, file }) => !scenario.tags.includes(GENERATED_TAG) || keeps(file, false),
  );
  for (const { scenario, file } of entries)
    if (listRuleIds(scenario.tags).some((id) => !ids.has(id))) outdated.add(file);
  const drafts = existsSync(resolve(root, DRAFTS)) ? readdirSync(resolve(root, DRAFTS)) : [];
  for (const name of drafts.filter((one) => one.endsWith('.yaml'))) keeps(`${DRAFTS}/${name}`, true);
  return { entries, removed, outdated: [...outdated] };
}
