import { yamlLibrary } from '../config/libraries.ts';
import { digest } from '../util/digest.ts';
import { isObject } from '../util/json.ts';
import { defaultId } from './parse.ts';
import type { Scenario } from './scenario.ts';
import { flatSchema } from './schema.ts';

/** A scenario without the fields that have their default, so that a new optional field changes no old digest. */
function canonicalScenario(scenario: Scenario): Record<string, unknown> {
  const { constraints, interruptions, rules, pinned } = scenario;
  return withoutDefaults({
    ...scenario,
    constraints: constraints.map(({ id, ...rest }) => (id === defaultId(rest) ? rest : { id, ...rest })),
    interruptions: interruptions.map(({ resumes_goal, ...rest }) => (resumes_goal ? rest : { ...rest, resumes_goal })),
    rules: rules.map(withoutDefaults),
    pinned: pinned?.map(withoutDefaults),
  });
}

export function scenarioDigest(scenario: Scenario): string {
  return digest(canonicalScenario(scenario));
}

/** What is run and checked, whatever the scenario is called or filed under. */
export function scenarioContent(scenario: Scenario): Record<string, unknown> {
  const { id: _id, tags: _tags, origin: _origin, variant: _variant, ...content } = canonicalScenario(scenario);
  return content;
}

export function scenarioIdentity(scenario: Scenario): string {
  return digest(scenarioContent(scenario));
}

function withoutDefaults(fields: object): Record<string, unknown> {
  const kept: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(fields)) {
    const isEmpty = Array.isArray(value) ? value.length === 0 : isObject(value) && Object.keys(value).length === 0;
    if (value && !isEmpty) kept[key] = value;
  }
  return kept;
}

/** A scenario file that loads to the same digest, with defaults left out. */
export function scenarioToYaml(scenario: Scenario): string {
  const canonical = canonicalScenario(scenario);
  const ordered = Object.fromEntries(Object.keys(flatSchema.entries).map((key) => [key, canonical[key]]));
  // Quoting for YAML 1.1 as well keeps NO and 2026-05-06 text in other tools.
  return yamlLibrary().stringify(ordered, { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 });
}
