import { existsSync } from 'node:fs';
import type { RunManifest } from '../../store/manifest.ts';
import { dataDigest, formerIdentity } from '../../store/sources.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { digest } from '../../util/digest.ts';
import {
  checkIdOf,
  computeSuiteIdentity,
  findEvaluators,
  REALISM,
  type TaskOf,
  tasksFrom,
  variantLinks,
} from '../metrics/index.ts';
import {
  hasSample,
  type LabelSample,
  readSample,
  readSamples,
  type SampleKey,
  type Scope,
  sampleNames,
  samplePath,
} from './samples.ts';

/** The scope whose labels apply to a run: its own, or one that was sampled under other tags or by an earlier release. */
export function findScope(run: StoredRun, criterion: string): Scope {
  const own = scopeUnder(run, criterion, run.manifest);
  const names = sampleNames(run.root);
  if (names.length === 0) return own;
  const scopes = [own, scopeUnder(run, criterion, formerManifest(run))];
  const exact = scopes.find((scope) => hasSample(names, scope));
  if (exact) return exact;
  const retagged = readSamples(run.root, criterion).find((sample) => {
    const { suite } = sample.covers;
    const isOtherwiseSame = ({ covers }: Scope): boolean => digest({ ...covers, suite }) === digest(sample.covers);
    return sample.criterion === criterion && scopes.some(isOtherwiseSame) && coversSuite(sample, run);
  });
  return retagged ? { criterion, covers: retagged.covers } : own;
}

/** Whether the sample is of the run's suite, whatever the tags. */
export function coversSuite({ covers, suite_identity = covers.suite }: LabelSample, run: StoredRun): boolean {
  return covers.suite === run.manifest.suite_digest || suite_identity === computeSuiteIdentity(run);
}

/** Realism depends on the suite and the simulated user. A calibration depends on the suite and what gives the verdict. */
function scopeUnder(run: StoredRun, criterion: string, manifest: RunManifest): Scope {
  const { suite_digest: suite, instrument, simulated_user: user } = manifest;
  if (criterion === REALISM) return { criterion, covers: { suite, simulated_user: user?.version ?? '' } };
  const { goalByModel, checks } = findEvaluators(run);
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

export function findSampleKey(run: StoredRun, criterion: string): SampleKey {
  const scope = findScope(run, criterion);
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

/** The recorded sample that applies to this run, if one was drawn. */
export function findSample(run: StoredRun, criterion = 'passed'): LabelSample | undefined {
  return readSample(run.root, findSampleKey(run, criterion));
}

/** The manifest with the digests that 0.1.0 computed, which name the samples that it stored. */
function formerManifest({ manifest }: StoredRun): RunManifest {
  return { ...manifest, ...formerIdentity(manifest), sources: undefined };
}

/** The goal check is part of the simulated user's version. A rescored run keeps that version but may use another model. */
function goalCheckVersion({ id, instrument, rescored_from }: RunManifest): string {
  return rescored_from ? id : instrument.simulated_user;
}

/** Samples that do not store their suite's variants take them from a run of it. */
export function sampleTasks(samples: readonly Pick<LabelSample, 'variants'>[], run?: StoredRun): TaskOf {
  return tasksFrom([
    ...samples.flatMap(({ variants = [] }) => variants),
    ...variantLinks(run?.scenarios().values() ?? []),
  ]);
}
