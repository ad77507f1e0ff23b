import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { readDocument } from '../../config/document.ts';
import { findRoot, projectFileIn } from '../../config/project-file.ts';
import { defineProject, loadProject } from '../../project/load.ts';
import type { Project } from '../../project/project.ts';
import { blankScenario } from '../../run/scoring/logs.ts';
import { scenarioToYaml } from '../../scenario/canonical.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { InputError } from '../../util/errors.ts';

const NEW_FILE = 'new-scenario.yaml';

/** Unlike `loadProject` this needs no scenarios, since a chat or a pinned log may give the project its first. */
export async function loadProjectAllowingEmpty(location: string = findRoot()): Promise<Project> {
  try {
    return await loadProject(location);
  } catch (error) {
    const isEmpty =
      error instanceof InputError && error.problems.every(({ message }) => /^No scenario file/.test(message));
    if (!isEmpty) throw error;
  }
  const file = projectFileIn(resolve(location)) ?? resolve(location);
  const written = await readDocument(file, relative(process.cwd(), file));
  const standIn = { ...blankScenario('none'), persona: 'Nobody.', goal: 'Nothing.' };
  const project = await loadWith(written.value, dirname(file), [], standIn);
  const scenarios = [Object(written.value).scenarios].flat();
  return {
    ...project,
    written,
    settings: { ...project.settings, scenarios },
    suite: { ...project.suite, entries: [] },
  };
}

/** The project as it would load with one more scenario. Throws what loading would find wrong with that. */
export function projectWith(project: Project, scenario: Scenario): Promise<Project> {
  const { written, document, root, settings, suite } = project;
  return loadWith((written ?? document).value, root, suite.entries.length > 0 ? settings.scenarios : [], scenario);
}

async function loadWith(settings: unknown, root: string, patterns: string[], scenario: Scenario): Promise<Project> {
  const folder = mkdtempSync(join(tmpdir(), 'sparring-pin-'));
  try {
    writeFileSync(join(folder, NEW_FILE), scenarioToYaml(scenario));
    return await defineProject({ ...Object(settings), scenarios: [...patterns, join(folder, NEW_FILE)] }, root);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The file is about to go, so its name and lines would only mislead.
    throw new InputError(
      error.problems.map(({ file, line, ...rest }) => (file?.endsWith(NEW_FILE) ? rest : { file, line, ...rest })),
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
