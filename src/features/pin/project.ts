import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineProject } from '../../project/load.ts';
import type { Project } from '../../project/project.ts';
import { scenarioToYaml } from '../../scenario/canonical.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { InputError } from '../../util/errors.ts';

const NEW_FILE = 'new-scenario.yaml';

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
