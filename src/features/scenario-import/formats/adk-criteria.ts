import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readDocuments } from '../../../config/document.ts';
import { isObject } from '../../../util/json.ts';
import { asFields, asList } from '../../../wire/fields.ts';
import { snakeFields, wordsOf } from '../task.ts';

const TRAJECTORY = 'tool_trajectory_avg_score';
const RESPONSE = ['response_match_score', 'final_response_match_v2'];
const DEFAULT_CRITERIA = { [TRAJECTORY]: 1, response_match_score: 0.8 };

/** What ADK checks in each case of a file. */
export interface AdkCriteria {
  calls?: { allowsOthers: boolean; ignoresArguments: boolean; allowsMisses: boolean };
  checksResponses: boolean;
  rubrics: string[];
  /** Metrics that nothing here stands for. */
  lost: string[];
}

/** From the `test_config.json` beside the file, where ADK looks for it, or else ADK's defaults. */
export function readAdkCriteria(file: string): AdkCriteria {
  const path = join(dirname(file), 'test_config.json');
  const written = existsSync(path) ? asFields(readDocuments(path)[0]?.value).criteria : undefined;
  const metrics = new Map(
    Object.entries(isObject(written) ? written : DEFAULT_CRITERIA)
      .map(([name, given]) => [name, snakeFields(isObject(given) ? given : { threshold: given })] as const)
      .filter(([, { threshold }]) => threshold !== 0),
  );
  const trajectory = metrics.get(TRAJECTORY);
  return {
    calls: trajectory && {
      // The match type is a name or its number, and EXACT is 0.
      allowsOthers: !/^(?:exact|0)$/i.test(String(trajectory.match_type ?? 0)),
      ignoresArguments: trajectory.ignore_args === true,
      allowsMisses: Number(trajectory.threshold) < 1,
    },
    checksResponses: RESPONSE.some((name) => metrics.has(name)),
    rubrics: [...metrics.values()].flatMap(({ rubrics }) => readRubrics(rubrics)),
    lost: [...metrics.keys()].filter(
      (name) => ![TRAJECTORY, ...RESPONSE].includes(name) && !name.startsWith('rubric_based_'),
    ),
  };
}

export function readRubrics(rubrics: unknown): string[] {
  return asList(rubrics).flatMap(
    (rubric) => wordsOf(snakeFields(snakeFields(rubric).rubric_content).text_property) ?? [],
  );
}
