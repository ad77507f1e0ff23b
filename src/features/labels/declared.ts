// Raters need the wording of rubrics and project-wide checks, which a run does not keep.

import * as v from 'valibot';
import { isSpec } from '../../check/checkers/catalogue.ts';
import { readDocuments } from '../../config/document.ts';
import { projectFileIn } from '../../config/project-file.ts';
import { examine } from '../../config/validate.ts';
import { type Rubric, rubricSchema } from '../../judge/config.ts';
import { defaultId } from '../../scenario/parse.ts';
import type { CheckerSpec } from '../../scenario/scenario.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { checkCriterion, findEvaluators, modelDecidedParts } from '../metrics/index.ts';
import type { LabelSample } from './store.ts';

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

function readDeclared<Output>(root: string, schema: v.GenericSchema<unknown, Output>): Output | undefined {
  const file = projectFileIn(root);
  const [document] = file ? readDocuments(file) : [];
  return document && examine(schema, document).output;
}
