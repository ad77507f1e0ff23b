import { placedDocument } from '../../config/document.ts';
import { parseYaml } from '../../config/yaml.ts';
import type { Project } from '../../project/project.ts';
import { scenarioDigest, scenarioToYaml } from '../../scenario/canonical.ts';
import { parseScenario } from '../../scenario/parse.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { InputError } from '../../util/errors.ts';

/** The project as it would load with one more scenario. Throws what loading would find wrong with that. */
export function projectWith(project: Project, added: Scenario): Project {
  const entries = parseYaml(scenarioToYaml(added), added.id).map((placed) => {
    const { scenario, problems } = parseScenario(placedDocument(placed, ''), project.inspect);
    // There is no file yet, so its lines would only mislead.
    if (!scenario || problems.length > 0)
      throw new InputError(problems.map(({ field, message }) => ({ field, message })));
    return { scenario, digest: scenarioDigest(scenario), file: '' };
  });
  return { ...project, suite: { ...project.suite, entries: [...project.suite.entries, ...entries] } };
}
