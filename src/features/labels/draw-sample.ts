import { isUnscoredEnding } from '../../record/ending.ts';
import { sum } from '../../stats/descriptive.ts';
import { seededRandom } from '../../stats/random.ts';
import { conversationKey, type Result } from '../../store/result.ts';
import { listRuns } from '../../store/runs.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { compareText } from '../../util/text.ts';
import {
  computeSuiteIdentity,
  criterionNamed,
  listCriteria,
  REALISM,
  readTasks,
  USUAL_SAMPLE,
  variantLinks,
  verdictOn,
} from '../metrics/index.ts';
import { isSampleOf, tallyPopulation } from './calibration.ts';
import { readProjectWideChecks, readRubrics, refuseChangedWording } from './declared.ts';
import { itemId } from './item-id.ts';
import { whileLocked } from './lock.ts';
import { type LabelSample, readSample, type SampleItem, writeSample } from './samples.ts';
import { findSampleKey } from './scope.ts';
import { labelsByItem } from './store.ts';

/**
 * Records a sample, or returns the one already recorded. A larger size adds the next conversations of a seeded order.
 * A sample never shrinks or is redrawn, so no one can keep drawing until the result suits them.
 */
export function drawSample(run: StoredRun, name = 'passed', size?: number): LabelSample {
  if (size !== undefined && !(Number.isInteger(size) && size > 0)) {
    throw new InputError(`A sample's size is a whole number from 1, not ${size}.`);
  }
  const criterion = criterionNamed(name, listCriteria(run));
  const isRealism = criterion === REALISM;
  if (isRealism && !run.manifest.simulated_user) throw new InputError(`The users of ${run.id} were not simulated.`);
  const key = findSampleKey(run, criterion);
  return whileLocked(run.root, () => {
    const recorded = readSample(run.root, key);
    const sizeOf = (items: readonly SampleItem[]): number => new Set(items.map(uniqueKeyFor(run, criterion))).size;
    if (recorded && (size ?? 0) <= sizeOf(recorded.items)) return recorded;
    if (!recorded) refuseChangedWording(run, criterion);
    const seed = `${criterion} ${key.covers.suite}`;
    const sample = recorded ?? {
      ...key,
      ...describeSuite(run),
      seed,
      sizes: [],
      rubrics: readRubrics(run, criterion),
      checks: readProjectWideChecks(run, criterion),
      items: [],
    };
    const source = recorded && !isRealism ? findSourceRun(recorded, run) : run;
    checkWholeRun(source);
    const wanted = size ?? USUAL_SAMPLE[isRealism ? 'realism' : 'calibration'];
    const added = nextItems(sample, source, wanted - sizeOf(sample.items));
    if (added.length === 0 && recorded) return recorded;
    if (added.length === 0) {
      const advice = run.manifest.imported_from ? ' Give a log verdicts with: sparring runs rescore' : '';
      const lack = isRealism ? 'ran to its end' : `passed or failed on "${criterion}"`;
      throw new InputError(`No conversation of ${run.id} ${lack}, so there is nothing to rate.${advice}`);
    }
    // In the order of their ids, so that a row's place says nothing of its verdict.
    const items = [...sample.items, ...added.sort((a, b) => compareText(a.id, b.id))];
    const population = isRealism ? undefined : tallyPopulation(source, criterion);
    const retries = isRealism ? countRetries(run.root, sample) : undefined;
    const drawn = { ...sample, sizes: [...sample.sizes, sizeOf(items)], retries, population, items };
    writeSample(run.root, drawn);
    return drawn;
  });
}

/** With the draw that is being made. It is stored, since a rater may later take the rejection back. */
function countRetries(root: string, { items, retries }: LabelSample): number | undefined {
  const labels = labelsByItem(root);
  return items.some(({ id }) => labels.get(id)?.some(({ passed }) => !passed)) ? (retries ?? 0) + 1 : retries;
}

/** The size to which this run lets a sample grow. */
export function countCandidates(run: StoredRun, criterion: string, sample?: LabelSample): number {
  if (criterion === REALISM) return new Set(run.results().filter(isWhole).map(uniqueKeyFor(run, criterion))).size;
  return sum(sample?.population ?? tallyPopulation(run, criterion), ([, , of]) => of);
}

function describeSuite(run: StoredRun): Pick<LabelSample, 'suite_identity' | 'variants'> {
  const [identity, variants] = [computeSuiteIdentity(run), variantLinks(run.scenarios().values())];
  return {
    suite_identity: identity === run.manifest.suite_digest ? undefined : identity,
    variants: variants.length > 0 ? variants : undefined,
  };
}

/** The key that is unique within a sample: the task for realism, otherwise the conversation. */
function uniqueKeyFor(run: StoredRun, criterion: string): (place: Pick<Result, 'scenario' | 'replicate'>) => string {
  const taskOf = readTasks(run);
  return criterion === REALISM ? ({ scenario }) => taskOf(scenario) : conversationKey;
}

/** A calibration's sample grows only from the conversations that it began with. */
function findSourceRun(sample: LabelSample, run: StoredRun): StoredRun {
  const id = sample.items[0]?.run;
  if (run.id === id || isSampleOf(run, sample)) return run;
  for (const stored of listRuns(run.root, { all: true })) if (stored.id === id) return stored;
  throw new InputError(
    `This sample was drawn from ${id}, which is not on this machine, and ${run.id} has other conversations. Enlarge it where that run is.`,
  );
}

function checkWholeRun(run: StoredRun): void {
  const { selection, planned, imported_from } = run.manifest;
  if (selection) {
    throw new InputError(`${run.id} holds only chosen scenarios. A sample stands for the suite, so run all of it.`);
  }
  if (run.results().length < planned && !imported_from) {
    throw new InputError(`${run.id} did not run all its conversations. A sample needs a finished run.`);
  }
}

function nextItems(sample: LabelSample, run: StoredRun, count: number): SampleItem[] {
  const isRealism = sample.criterion === REALISM;
  const verdictOf = verdictOn(sample.criterion);
  const keyOf = uniqueKeyFor(run, sample.criterion);
  const taken = new Set(sample.items.map(keyOf));
  const order = isRealism ? onePerTask(run, sample.seed) : alternateByVerdict(run, sample.seed, verdictOf);
  const next = order.filter((result) => !taken.has(keyOf(result))).slice(0, count);
  return next.map((result) => ({
    id: itemId(sample, run, result),
    scenario: result.scenario,
    replicate: result.replicate,
    run: run.id,
    verdict: isRealism ? undefined : verdictOf(result) === true,
  }));
}

/** A conversation that broke off shows too little of the user. */
function isWhole({ ending }: Result): boolean {
  return ending !== 'agent_error' && !isUnscoredEnding(ending);
}

/** Replicates and variants resemble each other. */
function onePerTask(run: StoredRun, seed: string): Result[] {
  const taskOf = readTasks(run);
  const whole = run.results().filter(isWhole);
  const chosen = new Map(
    inSeededOrder(whole, seed, conversationKey).map((result) => [taskOf(result.scenario), result]),
  );
  return inSeededOrder([...chosen.values()], seed, ({ scenario }) => taskOf(scenario));
}

/** Passes and failures alternate, so that the rarer kind is measured too. */
function alternateByVerdict(run: StoredRun, seed: string, verdictOf: (result: Result) => boolean | null): Result[] {
  const ordered = inSeededOrder(run.results(), seed, conversationKey);
  const ranked = [true, false].flatMap((verdict) =>
    ordered.filter((result) => verdictOf(result) === verdict).map((result, rank) => ({ result, rank })),
  );
  return ranked.sort((a, b) => a.rank - b.rank).map(({ result }) => result);
}

/** A result's position depends only on the seed and its name, so a rescored run gives nearly the same sample, and keeps its labels. */
function inSeededOrder(results: readonly Result[], seed: string, nameOf: (result: Result) => string): Result[] {
  const placed = results.map((result) => ({ result, place: seededRandom(`${seed} ${nameOf(result)}`)() }));
  return placed.sort((a, b) => a.place - b.place).map(({ result }) => result);
}
