import { yamlLibrary } from '../config/libraries.ts';
import { canonicalScenario } from './canonical.ts';
import type { Scenario } from './scenario.ts';
import { flatSchema } from './schema.ts';

/** A scenario file that loads to the same digest, with defaults left out. */
export function scenarioToYaml(scenario: Scenario): string {
  const canonical = canonicalScenario(scenario);
  const ordered = Object.fromEntries(Object.keys(flatSchema.entries).map((key) => [key, canonical[key]]));
  // Quoting for YAML 1.1 as well keeps NO and 2026-05-06 text in other tools.
  return yamlLibrary().stringify(ordered, { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 });
}
