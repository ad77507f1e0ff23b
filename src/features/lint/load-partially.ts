import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listFields } from '../../check/fields.ts';
import { readDocument } from '../../config/document.ts';
import { PROJECT_FILES } from '../../config/project-file.ts';
import { openModule, readCheckers, readTools } from '../../project/modules.ts';
import { scenarioDigest } from '../../scenario/canonical.ts';
import { findFiles } from '../../scenario/files.ts';
import { parseScenario } from '../../scenario/parse.ts';
import { readSources } from '../../scenario/sources.ts';
import { isObject } from '../../util/json.ts';
import { type LintInput, unlessInvalid } from './finding.ts';

/** What can be read of a project that does not load, so that one error does not hide all other findings. */
export async function loadPartially(location: string): Promise<LintInput | undefined> {
  const candidates = [location, ...PROJECT_FILES.map((name) => join(location, name))];
  const file = candidates.find((path) => existsSync(path) && statSync(path).isFile());
  if (!file) return undefined;
  const root = dirname(resolve(file));
  const { value } = (await unlessInvalid(() => readDocument(file, file))) ?? {};
  const { scenarios, ...settings } = isObject(value) ? value : ({} as Record<string, unknown>);
  const open = (key: string): ReturnType<typeof openModule> => openModule(String(settings[key]), root);

  // The agent's and the tools' modules may lie among the scenarios, and must not be run as such.
  const modules = listFields(settings).flatMap(({ value }) => /^.+\.[cm]?[jt]s\b/.exec(String(value)) ?? []);
  const patterns = [scenarios].flat().filter((pattern) => typeof pattern === 'string');
  const entries = new Map<string, LintInput['entries'][number]>();
  for (const found of (await findFiles(patterns, root, modules)).files) {
    for (const { read } of (await unlessInvalid(() => readSources(found))) ?? []) {
      const scenario = await unlessInvalid(() => parseScenario(read()).scenario);
      if (!scenario || entries.has(scenario.id)) continue;
      entries.set(scenario.id, { scenario, digest: scenarioDigest(scenario), file: found.name });
    }
  }
  return {
    root,
    entries: [...entries.values()],
    tools: settings.tools ? await unlessInvalid(async () => (await readTools(await open('tools'))).tools) : {},
    checkers: (settings.checks ? await unlessInvalid(async () => readCheckers(await open('checks'))) : undefined) ?? {},
    hasClock: Boolean(settings.now),
  };
}
