import { findRoot } from '../../config/project-file.ts';
import { loadProject } from '../../project/load.ts';
import type { Project } from '../../project/project.ts';
import { findFiles } from '../../scenario/files.ts';
import { parseScenario } from '../../scenario/parse.ts';
import { readSources } from '../../scenario/sources.ts';
import { compareText } from '../../util/text.ts';
import type { CoveredRule } from '../policy/index.ts';
import { cassetteFindings } from './cassettes.ts';
import { invalid, type LintFinding, type LintInput, type RatedProblem, unlessInvalid } from './finding.ts';
import { historyCheck, lastRuns } from './last-run.ts';
import { loadPartially } from './load-partially.ts';
import { policyCheck } from './policy.ts';
import { toolCheck } from './tools.ts';
import { duplicateCheck, wordingProblems } from './wording.ts';

export interface LintReport {
  scenarios: number;
  errors: number;
  warnings: number;
  /** Errors first, then by file and line. */
  findings: LintFinding[];
  /** The runs that were consulted. */
  runIds: string[];
  /** The rules of the policy that scenarios were generated from, each with the scenarios that have its tag. */
  policy?: CoveredRule[];
}

/** Finds outdated and weak scenarios without calling anything. `source` is a project, or where its file is. */
export async function lintScenarios(source: Project | string = findRoot()): Promise<LintReport> {
  const { input, found } = await examine(source);
  const runs = lastRuns(input.root);
  const [tools, history, duplicates] = [toolCheck(input, runs), historyCheck(runs), duplicateCheck()];
  const policy = policyCheck(input);
  const problems = new Map<string, RatedProblem[]>();
  const files = new Set<string>();
  for (const entry of input.entries) {
    const { scenario, file } = entry;
    const own = [
      ...tools(scenario),
      ...wordingProblems(scenario, input.hasClock),
      ...duplicates(scenario),
      ...history(entry),
      ...policy.problemsOf(scenario),
    ];
    if (own.length === 0) continue;
    problems.set(scenario.id, own);
    files.add(file);
  }
  const located = await locate(problems, [...files], input.root);
  // Loading refuses a misspelt tool too, and one finding is enough.
  const placeOf = ({ file, line, field }: LintFinding): string => `${file}:${line} ${field}`;
  const reported = new Set(located.filter(({ severity }) => severity === 'error').map(placeOf));
  const findings = [...found.filter((finding) => !reported.has(placeOf(finding))), ...located, ...policy.findings].sort(
    (a, b) =>
      compareText(a.severity, b.severity) || compareText(a.file ?? '', b.file ?? '') || (a.line ?? 0) - (b.line ?? 0),
  );
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const runIds = runs.map(({ id }) => id);
  return {
    scenarios: input.entries.length,
    errors,
    warnings: findings.length - errors,
    findings,
    runIds,
    policy: policy.rules,
  };
}

async function examine(source: Project | string): Promise<{ input: LintInput; found: LintFinding[] }> {
  try {
    const project = typeof source === 'string' ? await loadProject(source) : source;
    const { root, suite, tools, rules, settings, instrument } = project;
    const facts = { checkers: rules.checkers, hasClock: settings.now !== undefined, fixtures: instrument.fixtures };
    return { input: { root, entries: suite.entries, tools, ...facts }, found: await cassetteFindings(project) };
  } catch (error) {
    const found = invalid(error);
    const input = typeof source === 'string' ? await loadPartially(source) : undefined;
    // With no project file at all, the command was misused.
    if (!input) throw error;
    return { input, found };
  }
}

/** Loading keeps no lines of fields, so the files that have problems are read again. */
async function locate(problems: Map<string, RatedProblem[]>, files: string[], root: string): Promise<LintFinding[]> {
  const findings: LintFinding[] = [];
  for (const file of (await findFiles(files, root, [])).files) {
    for (const { read } of await readSources(file)) {
      const parsed = await unlessInvalid(() => parseScenario(read(), ({ id }) => problems.get(id) ?? []));
      const scenario = parsed?.scenario?.id ?? '';
      const own = problems.get(scenario) ?? [];
      // The problems that `inspect` gave come last, in their order.
      const places = parsed?.problems.slice(-own.length) ?? [];
      findings.push(
        ...own.map(({ rule, severity, message }, at) => ({ rule, severity, scenario, ...places[at], message })),
      );
      problems.delete(scenario);
    }
  }
  // A module may make other scenarios each time that it is asked.
  const unplaced = [...problems].flatMap(([scenario, own]) =>
    own.map(({ path: _path, ...problem }) => ({ scenario, ...problem })),
  );
  return [...findings, ...unplaced];
}
