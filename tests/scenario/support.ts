import { valueDocument } from '../../src/config/document.ts';
import { scenarioDigest } from '../../src/scenario/canonical.ts';
import { suiteDigest } from '../../src/scenario/load.ts';
import { parseScenario } from '../../src/scenario/parse.ts';
import { InputError } from '../../src/util/errors.ts';

/** A suite of scenarios in memory, written as they would be in a file. */
export function buildSuite(written) {
  const entries = written.map((value) => {
    const { scenario, problems } = parseScenario(valueDocument(value, 'scenarios'));
    if (problems.length > 0) throw new InputError(problems);
    return { scenario, digest: scenarioDigest(scenario) };
  });
  return { entries, digest: suiteDigest(entries) };
}
