// Raters need the wording of rubrics and project-wide checks, which a run does not keep.

import * as v from 'valibot';
import { isSpec } from '../../check/checkers/catalogue.ts';
import { type Document, readDocuments } from '../../config/document.ts';
import { resolveReference } from '../../config/module.ts';
import { projectFileIn } from '../../config/project-file.ts';
import { examine } from '../../config/validate.ts';
import { type Rubric, rubricSchema } from '../../judge/config.ts';
import { loadEnvironment, withVariables } from '../../project/environment.ts';
import { judgesDigest, readProjectChecks } from '../../project/judging.ts';
import { projectSchema, type Settings } from '../../project/schema.ts';
import { checksIdentity } from '../../project/sources.ts';
import { defaultId } from '../../scenario/parse.ts';
import type { CheckerSpec } from '../../scenario/scenario.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError, type Problem } from '../../util/errors.ts';
import { checkCriterion, findEvaluators, modelDecidedParts } from '../metrics/index.ts';
import type { LabelSample } from './samples.ts';

export function readRubrics(run: StoredRun, criterion: string): Rubric[] | undefined {
  const judged = modelDecidedParts(run, criterion);
  if (judged.length === 0) return undefined;
  const declared = readDeclared(run.root, v.object({ rubrics: v.array(rubricSchema) }))?.rubrics;
  const rubrics = declared?.filter(({ id }) => judged.includes(checkCriterion(id)));
  return rubrics?.length ? rubrics : undefined;
}

/** The `every_conversation` checks that are part of the question. */
export function readProjectWideChecks(run: StoredRun, criterion: string): LabelSample['checks'] {
  const ids = [...findEvaluators(run).checks.keys()];
  const scenarios = [...run.scenarios().values()];
  const own = new Set(scenarios.flatMap(({ scenario }) => scenario.constraints.map(({ id }) => id)));
  const asked = ids.filter((id) => !own.has(id) && (criterion === 'passed' || criterion === checkCriterion(id)));
  if (asked.length === 0) return undefined;
  const entry = v.object({ id: v.optional(v.string()), checker: v.custom<CheckerSpec>(isSpec) });
  const checks = readDeclared(run.root, v.object({ every_conversation: v.array(entry) }))
    ?.every_conversation.map(({ id, checker }) => ({ id: id ?? defaultId({ checker }), checker }))
    .filter(({ id }) => asked.includes(id));
  return checks ?? [];
}

/** Raters must be asked what the verdicts answered, and a sample keeps its first wording for good. */
export function refuseChangedWording(run: StoredRun, criterion: string): void {
  const [hasRubrics, hasChecks] = [readRubrics(run, criterion), readProjectWideChecks(run, criterion)?.length];
  const settings = (hasRubrics || hasChecks) && readSettings(run.root);
  if (!settings) return;
  const { judges, checks } = run.manifest.instrument;
  const suite = { entries: [...run.scenarios().values()], digest: run.manifest.suite_digest };
  const changed =
    (hasRubrics && judgesDigest(settings, suite) !== judges && 'judge or rubrics') ||
    (hasChecks && !listChecksDigests(run.root, settings).includes(checks) && 'checks');
  if (!changed) return;
  throw new InputError(
    `The project's ${changed} have changed since ${run.id}, so raters could be asked another question than its verdicts answer. Draw from a new run, or from: sparring runs rescore ${run.id}`,
  );
}

/** Undefined where the project's variables are not set, so that its digests cannot be known. */
function readSettings(root: string): Settings | undefined {
  loadEnvironment(root);
  const [document] = readProjectFile(root);
  const problems: Problem[] = [];
  const settings = document && examine(projectSchema, withVariables(document, problems)).output;
  return problems.length === 0 ? settings : undefined;
}

/** As a run stores it today, and as 0.1.0 did. */
function listChecksDigests(root: string, settings: Settings): string[] {
  const files = settings.checks ? [resolveReference(settings.checks, root).file] : [];
  const { digest, sources } = checksIdentity(root, files, [readProjectChecks(settings), ...(settings.allow ?? [])]);
  return [digest, sources.former];
}

function readProjectFile(root: string): Document[] {
  const file = projectFileIn(root);
  return file ? readDocuments(file) : [];
}

function readDeclared<Output>(root: string, schema: v.GenericSchema<unknown, Output>): Output | undefined {
  const [document] = readProjectFile(root);
  return document && examine(schema, document).output;
}
