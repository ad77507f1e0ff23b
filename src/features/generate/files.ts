import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import { scenarioToYaml } from '../../scenario/canonical.ts';
import type { Scenario, SuiteEntry } from '../../scenario/scenario.ts';
import { replaceFile } from '../../util/files.ts';
import { readStamped, stamp } from '../../util/stamped-file.ts';
import { digestRules, isRuleId, type Rule, readStoredPolicy } from '../policy/index.ts';
import { GENERATED_TAG } from './draft.ts';

/** In the first line of a file that was written to drafts/. In the suite, it has been read by someone. */
const UNPROVEN = 'draft';

export interface Header {
  tested: readonly Rule[];
  /** Rules that may be in the way, and are taken not to be. */
  assumed: readonly Rule[];
  /** Why it is only a draft. */
  doubt?: string;
}

export function writeScenario(path: string, scenario: Scenario, { tested, assumed, doubt }: Header): void {
  const list = (heading: string, rules: readonly Rule[]): string[] =>
    rules.length > 0 ? [heading, ...[...new Set(rules)].map(({ id, text }) => `  ${id}: ${text}`)] : [];
  const header = [
    ...(doubt ? [`This is a draft, as ${doubt}. Check its goal, then move it to the suite.`] : []),
    ...list('It tests:', tested),
    ...list('It assumes that these leave its goal right:', assumed),
  ];
  const body = `${header.map((line) => `# ${line}\n`).join('')}${scenarioToYaml(scenario)}`;
  replaceFile(path, stamp('scenarios generate', body, doubt && UNPROVEN));
}

/**
 * Any change to a policy may overturn any scenario, so those that nobody has edited are removed, to be made again.
 * `outdated` were edited, and test a rule that has gone.
 */
export function clearAfterChange(
  { root, suite }: Project,
  rules: readonly Rule[],
): { entries: SuiteEntry[]; outdated: string[] } {
  const stored = readStoredPolicy(root);
  const ids = new Set(rules.map(({ id }) => id));
  const isGone = (tag: string): boolean => isRuleId(tag) && !ids.has(tag);
  const hasChanged = stored && stored.digest !== digestRules(rules);
  const entries = suite.entries.filter(({ scenario, file }) => {
    const written = hasChanged && scenario.tags.includes(GENERATED_TAG) && readStamped(resolve(root, file));
    if (!written || written.isEdited || written.detail === UNPROVEN) return true;
    rmSync(resolve(root, file));
    return false;
  });
  return { entries, outdated: entries.filter(({ scenario }) => scenario.tags.some(isGone)).map(({ file }) => file) };
}
