import { existsSync } from 'node:fs';
import { digest } from '../base/digest.ts';
import { InputError } from '../base/errors.ts';
import { suggest } from '../base/suggest.ts';
import { isUnscoredEnding } from '../record/ending.ts';
import type { Outcome } from '../record/verdict.ts';
import type { RunManifest } from '../store/manifest.ts';
import { passedOf, type Result } from '../store/result.ts';
import {
  readSamples,
  type Sample,
  type SampleKey,
  type Scope,
  sampleNames,
  samplePath,
  scopeName,
} from '../store/samples.ts';
import { dataDigest, formerIdentity } from '../store/sources.ts';
import type { StoredRun } from '../store/stored-run.ts';
import { suiteIdentityOf } from './suite-identity.ts';

// A criterion is a question that raters answer: one of these, or a check's id.
export const REALISM = 'simulated_user_realistic';
const BUILT_IN = [REALISM, 'passed', 'goal'];
const CHECK_PREFIX = 'check:';

/** A check that shares a built-in name is written `check:goal`. */
export function checkCriterion(id: string): string {
  return [...BUILT_IN, 'completion'].includes(id) || id.startsWith(CHECK_PREFIX) ? CHECK_PREFIX + id : id;
}

export function checkIdOf(criterion: string): string | undefined {
  if (BUILT_IN.includes(criterion)) return undefined;
  return criterion.startsWith(CHECK_PREFIX) ? criterion.slice(CHECK_PREFIX.length) : criterion;
}

/** The criterion that a user means, among those that are known. */
export function criterionNamed(name: string, known: readonly string[]): string {
  const id = checkIdOf(name);
  const criterion = name === 'completion' ? 'passed' : id === undefined ? name : checkCriterion(id);
  if (known.includes(criterion)) return criterion;
  throw new InputError(`There is no criterion "${name}". ${suggest(name, known)}`);
}

export function criteriaOf(run: StoredRun): string[] {
  return [...BUILT_IN, ...[...evaluatorsOf(run).checks.keys()].map(checkCriterion)];
}

/** Null where there is no pass or failure: unscored, undecided, not exercised, or a scenario without that check. */
export function verdictOn(criterion: string): (result: Result) => boolean | null {
  if (criterion === 'passed') return passedOf;
  const id = checkIdOf(criterion);
  return (result) => {
    const outcome = outcomeOf(result, id);
    return outcome === 'pass' ? true : outcome === 'fail' ? false : null;
  };
}

/** Of the check with this id, or else of the goal. */
export function outcomeOf({ verdict, ending }: Result, checkId: string | undefined): Outcome | undefined {
  if (!verdict || isUnscoredEnding(ending)) return 'undecided';
  return (checkId === undefined ? verdict.goal : verdict.checks.find(({ id }) => id === checkId))?.outcome;
}

export interface Evaluators {
  goalByModel: boolean;
  /** Each check's id, and whether a judge decides it. */
  checks: Map<string, boolean>;
}

const evaluatorsByRun = new WeakMap<StoredRun, Evaluators>();

/** Who gave the run's verdicts. A declared model may have had nothing to decide. */
export function evaluatorsOf(run: StoredRun): Evaluators {
  const known = evaluatorsByRun.get(run);
  if (known) return known;
  const evaluators: Evaluators = { goalByModel: false, checks: new Map() };
  for (const { verdict } of run.results()) {
    evaluators.goalByModel ||= verdict?.goal.basis === 'model' || verdict?.goal.basis === 'words';
    for (const { id, judged = false } of verdict?.checks ?? []) {
      if (!evaluators.checks.get(id)) evaluators.checks.set(id, judged);
    }
  }
  evaluatorsByRun.set(run, evaluators);
  return evaluators;
}

/** The parts of a verdict that a model decided, as criteria. */
export function modelDecidedParts(run: StoredRun, criterion: string): string[] {
  const { goalByModel, checks } = evaluatorsOf(run);
  const judged = [...checks].flatMap(([id, isJudged]) => (isJudged ? checkCriterion(id) : []));
  return [...(goalByModel ? ['goal'] : []), ...judged].filter((part) => criterion === 'passed' || part === criterion);
}

/** The scope whose labels hold for a run: its own, or one that was sampled under other tags or by an earlier release. */
export function scopeOf(run: StoredRun, criterion: string): Scope {
  const own = scopeUnder(run, criterion, run.manifest);
  const names = sampleNames(run.root);
  if (names.length === 0) return own;
  const scopes = [own, scopeUnder(run, criterion, formerManifest(run))];
  const exact = scopes.find((scope) => names.some((name) => name.startsWith(`${scopeName(scope)}.`)));
  if (exact) return exact;
  const retagged = readSamples(run.root, criterion).find((sample) => {
    const { suite } = sample.covers;
    const isOtherwiseSame = ({ covers }: Scope): boolean => digest({ ...covers, suite }) === digest(sample.covers);
    return sample.criterion === criterion && scopes.some(isOtherwiseSame) && coversSuite(sample, run);
  });
  return retagged ? { criterion, covers: retagged.covers } : own;
}

/** Whether the sample is of the run's suite, whatever the tags. */
export function coversSuite({ covers, suite_identity = covers.suite }: Sample, run: StoredRun): boolean {
  return covers.suite === run.manifest.suite_digest || suite_identity === suiteIdentityOf(run);
}

/** Realism belongs to the simulated user, and a calibration to whatever gives that verdict. Both, to one suite. */
function scopeUnder(run: StoredRun, criterion: string, manifest: RunManifest): Scope {
  const { suite_digest: suite, instrument, simulated_user: user } = manifest;
  if (criterion === REALISM) return { criterion, covers: { suite, simulated_user: user?.version ?? '' } };
  const { goalByModel, checks } = evaluatorsOf(run);
  const id = checkIdOf(criterion);
  const isJudged = id !== undefined && checks.get(id);
  const checks_data = dataDigest(manifest, 'checks');
  const covers = {
    suite,
    ...(!isJudged && { checks: instrument.checks, ...(checks_data && { checks_data }) }),
    ...((isJudged || criterion === 'passed') && { judges: instrument.judges }),
    ...(goalByModel && id === undefined && { goal_check: goalCheckVersion(manifest) }),
  };
  return { criterion, covers };
}

export function sampleKeyOf(run: StoredRun, criterion: string): SampleKey {
  const scope = scopeOf(run, criterion);
  if (criterion === REALISM) return scope;
  const keyUnder = (manifest: RunManifest): SampleKey => {
    const { system, instrument } = manifest;
    const data = (['agent', 'fixtures'] as const).flatMap((part) => dataDigest(manifest, part) ?? []);
    const setting = [system.digest, instrument.simulated_user, instrument.fixtures, instrument.clock, ...data];
    return { ...scope, source: { system: system.name, digest: digest(setting) } };
  };
  const own = keyUnder(run.manifest);
  return [own, keyUnder(formerManifest(run))].find((key) => existsSync(samplePath(run.root, key))) ?? own;
}

function formerManifest({ manifest }: StoredRun): RunManifest {
  return { ...manifest, ...formerIdentity(manifest), sources: undefined };
}

/** It is part of the simulated user's version. A rescored run keeps that version, whichever model read its goals. */
function goalCheckVersion({ id, instrument, rescored_from }: RunManifest): string {
  return rescored_from ? id : instrument.simulated_user;
}
