import { readCalls, valuesOf } from '../../check/calls.ts';
import { fitsName } from '../../check/names.ts';
import { type PlacedUse, toolsNamed } from '../../check/tools-named.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import type { Tool } from '../../tools/tool.ts';
import { isObject } from '../../util/json.ts';
import { suggest } from '../../util/suggest.ts';
import type { LintInput, RatedProblem } from './finding.ts';

/** Checks the tools and arguments that scenarios name against those that are declared, or were called in `runs`. */
export function toolCheck(input: LintInput, runs: readonly StoredRun[]): (scenario: Scenario) => RatedProblem[] {
  const { tools, checkers } = input;
  if (!tools) return () => [];
  const declared = new Map(Object.entries(tools));
  const called = fieldsByTool(runs, input.fixtures);
  const known = [...new Set([...declared.keys(), ...called.keys()])];
  // Of an agent's own tools we know only those that it has called.
  const hasOwnTools = declared.size === 0 || known.length > declared.size;

  function unknownTool({ tool, path, isForbidden }: PlacedUse): RatedProblem[] {
    if (!hasOwnTools) {
      const aside =
        runs.length === 0 ? " If it is the agent's own, run the suite once so that its calls are known." : '';
      const message = `There is no tool "${tool}". ${suggest(tool, known)}${aside}`;
      return [{ rule: 'unknown_tool', severity: 'error', path, message }];
    }
    if (runs.length === 0 || isForbidden) return [];
    const message = `"${tool}" is not declared, and the last run never called it.${known.length > 0 ? ` ${suggest(tool, known)}` : ''}`;
    return [{ rule: 'unknown_tool', severity: 'warning', path, message }];
  }

  return (scenario) =>
    toolsNamed(scenario, checkers).flatMap((use) =>
      use.tool === '*' || known.some((name) => fitsName(use.tool, name))
        ? unknownArguments(use, declared.get(use.tool), called.get(use.tool))
        : unknownTool(use),
    );
}

/** A goal may name a field of the result, so a name is surely wrong only once both sides of a call are known. */
function unknownArguments(use: PlacedUse, declared?: Tool, seen?: ReadonlySet<string>): RatedProblem[] {
  const { properties } = declared?.parameters ?? {};
  const parameters = isObject(properties) ? Object.keys(properties) : undefined;
  if (!parameters && !seen?.size) return [];
  const known = [...new Set([...(parameters ?? []), ...(seen ?? [])])];
  const severity = parameters && seen?.size ? 'error' : 'warning';
  return use.arguments
    .filter((name) => !known.includes(name))
    .map((name) => {
      const what = !parameters
        ? `No call of ${use.tool} in the last run had "${name}" in its arguments or result.`
        : seen?.size
          ? `${use.tool} has no argument "${name}", and returned no such field in the last run.`
          : `${use.tool} has no argument "${name}", and no run shows yet whether it returns one.`;
      const path = use.path.at(-1) === use.tool ? [...use.path, name] : use.path;
      return { rule: 'unknown_argument', severity, path, message: `${what} ${suggest(name, known)}` };
    });
}

/** The fields of each tool's successful calls. Calls of the project's tools count only while those are unchanged. */
function fieldsByTool(runs: readonly StoredRun[], fixtures: string | undefined): Map<string, Set<string>> {
  const byTool = new Map<string, Set<string>>();
  for (const run of runs) {
    const isCurrent = run.manifest.instrument.fixtures === fixtures;
    for (const result of run.results()) {
      const { events } = run.conversation(result);
      const telling = events.filter((event) => event.type === 'tool' && (isCurrent || event.source === 'reported'));
      for (const call of readCalls(telling, {})) {
        const fields = byTool.get(call.name) ?? new Set();
        if (call.error === undefined) for (const field of Object.keys(valuesOf(call))) fields.add(field);
        byTool.set(call.name, fields);
      }
    }
  }
  return byTool;
}
