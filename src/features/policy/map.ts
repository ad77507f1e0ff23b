import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../config/text.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import { checkFormat, type Format, parseStored, replaceFile } from '../../util/files.ts';
import { isObject } from '../../util/json.ts';
import { listRuleIds, type Rule } from './rules.ts';

/** Hidden, so that no pattern of scenarios takes it for one. */
const POLICY_FILE = '.sparring-policy.json';
const FORMAT = { format: 'sparring-policy', version: 1 };

/** The policy as it was when scenarios were last generated. */
export interface StoredPolicy {
  /** From the project's folder. */
  files: string[];
  /** Of all its rules. */
  digest: string;
  /** Each rule's text, by its id. A rule that has gone stays while a scenario has its tag. */
  rules: Record<string, string>;
  /** The ids of the rules that a person has said to be in no scenario's way. */
  assumed?: string[];
}

export interface CoveredRule extends Omit<Rule, 'headings' | 'onlyDescribes'> {
  /** The ids of those that have its tag. */
  scenarios: string[];
}

export function mapRules(rules: readonly Rule[], scenarios: readonly Scenario[]): CoveredRule[] {
  const covered = new Map(
    rules.map(({ id, text, file, line }) => [id, { id, text, file, line, scenarios: [] as string[] }]),
  );
  for (const { id, tags } of scenarios) for (const tag of tags) covered.get(tag)?.scenarios.push(id);
  return rules.flatMap(({ id, onlyDescribes }) =>
    [covered.get(id) ?? []].flat().filter((rule) => !onlyDescribes || rule.scenarios.length > 0),
  );
}

export function digestRules(rules: readonly Rule[]): string {
  return digest(rules.map(({ id }) => id).sort());
}

export function hasStoredPolicy(root: string): boolean {
  return existsSync(join(root, POLICY_FILE));
}

export function readStoredPolicy(root: string): StoredPolicy | undefined {
  if (!hasStoredPolicy(root)) return undefined;
  const stored = parseStored<Format & StoredPolicy>(readText(join(root, POLICY_FILE), POLICY_FILE), POLICY_FILE);
  checkFormat(stored, FORMAT, POLICY_FILE);
  const { files, rules, assumed = [] } = stored;
  const isList = (list: unknown): boolean => Array.isArray(list) && list.every((item) => typeof item === 'string');
  if (isList(files) && isList(assumed) && isObject(rules)) return stored;
  throw new InputError({
    file: POLICY_FILE,
    message: 'This lacks its files or rules. Restore it from git, or delete it.',
  });
}

export function storePolicy(
  root: string,
  { policyFiles: files, rules, assumed }: { policyFiles: string[]; rules: readonly Rule[]; assumed: string[] },
  scenarios: readonly Scenario[],
): void {
  const tags = new Set(scenarios.flatMap((scenario) => listRuleIds(scenario.tags)));
  const former = Object.entries(readStoredPolicy(root)?.rules ?? {}).filter(([id]) => tags.has(id));
  const texts = { ...Object.fromEntries(rules.map(({ id, text }) => [id, text])), ...Object.fromEntries(former) };
  replaceFile(
    join(root, POLICY_FILE),
    `${JSON.stringify({ ...FORMAT, files, digest: digestRules(rules), rules: texts, assumed }, null, 2)}\n`,
  );
}
