// Where raters gave different answers, a person decides. The raters' own labels stay as they were.

import { join } from 'node:path';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import type { Format } from '../../util/files.ts';
import { joinNotes } from './join-notes.ts';
import { readEntries, writeEntries } from './label-file.ts';
import { whileLocked } from './lock.ts';
import { type SampleItem, sampledItem } from './samples.ts';
import { type ItemLabels, type Label, type Labels, labelKey, labelsByItem, raterKey } from './store.ts';

const FILE = 'labels/settlements.jsonl';
const FORMAT: Format = { format: 'sparring-label-settlements', version: 1 };

export interface Settlement {
  id: string;
  passed: boolean;
  by: string;
  note?: string;
  /** The raters who had given the other answer. The settlement lapses when anyone else gives it. */
  overrules: string[];
}

/** All that people have said of the sampled conversations, by their ids. */
export interface Ratings {
  labels: ItemLabels;
  settlements: ReadonlyMap<string, Settlement>;
}

export const NO_RATINGS: Ratings = { labels: new Map(), settlements: new Map() };

/** A sampled conversation with what its raters said. */
export interface RatedConversation {
  id: string;
  scenario: string;
  replicate: number;
  runId: string;
  labels: Omit<Label, 'id'>[];
}

/** A conversation with both answers. It says nothing of the automatic verdict. */
export interface RaterDisagreement extends RatedConversation {
  settled: boolean;
  /** Also given when it has lapsed. */
  settlement?: Settlement;
}

export function readRatings(root: string): Ratings {
  return { labels: labelsByItem(root), settlements: readSettlements(root) };
}

function readSettlements(root: string): Map<string, Settlement> {
  const file = join(root, FILE);
  const isSettlement = ({ id, passed, by, overrules }: Partial<Settlement>): boolean =>
    typeof id === 'string' && typeof passed === 'boolean' && typeof by === 'string' && Array.isArray(overrules);
  const settlements = new Map<string, Settlement>();
  for (const settlement of readEntries<Settlement>(file, FORMAT, isSettlement)) {
    const { id, passed, note, overrules } = settlement;
    const merged = settlements.get(id);
    if (merged?.passed === !passed)
      throw new InputError({ file, message: `${id} is settled both ways. Delete one line.` });
    settlements.set(id, { ...settlement, note: joinNotes(merged?.note, note), overrules: overrules.map(raterKey) });
  }
  return settlements;
}

/** A rater who takes back an overruled answer and later gives it again has to be heard anew. The caller holds the lock. */
export function dropWithdrawnOverrules(root: string, labels: Labels): void {
  const settlements = readSettlements(root);
  let hasChanged = false;
  for (const settlement of settlements.values()) {
    const { id, passed, overrules } = settlement;
    settlement.overrules = overrules.filter((rater) => labels.get(labelKey({ rater, id }))?.passed === !passed);
    hasChanged ||= settlement.overrules.length < overrules.length;
  }
  if (hasChanged) writeEntries(join(root, FILE), FORMAT, settlements);
}

function isSplit(labels: readonly Label[] = []): boolean {
  return labels.some(({ passed }) => passed !== labels[0]?.passed);
}

function ratersAgainst(answer: boolean, labels: readonly Label[] = []): string[] {
  return labels.filter(({ passed }) => passed !== answer).map(({ rater }) => raterKey(rater));
}

/** Undefined unless the raters still differ, and no one has opposed the settlement since it was made. */
export function settledAnswer({ labels, settlements }: Ratings, id: string): boolean | undefined {
  const settlement = settlements.get(id);
  if (!settlement || !isSplit(labels.get(id))) return undefined;
  const { passed, overrules } = settlement;
  return ratersAgainst(passed, labels.get(id)).every((rater) => overrules.includes(rater)) ? passed : undefined;
}

export function ratedConversation(
  { id, scenario, replicate, run: runId }: SampleItem,
  labels: ItemLabels,
): RatedConversation {
  const given = (labels.get(id) ?? []).map(({ rater, passed, note }) => ({ rater, passed, note }));
  return { id, scenario, replicate, runId, labels: given };
}

export function findRaterDisagreements(items: readonly SampleItem[], ratings: Ratings): RaterDisagreement[] {
  return items
    .filter(({ id }) => isSplit(ratings.labels.get(id)))
    .map((item) => ({
      ...ratedConversation(item, ratings.labels),
      settled: settledAnswer(ratings, item.id) !== undefined,
      settlement: ratings.settlements.get(item.id),
    }));
}

/** Changes with any answer, note or settlement of the conversation. */
export function disagreementVersion({ labels, settlement }: RaterDisagreement): string {
  return digest({ labels, settlement });
}

export interface SettleOptions {
  id: string;
  by: string;
  /** Without it, the disagreement is opened again. */
  passed?: boolean;
  note?: string;
  /** The `disagreementVersion` that the person has in front of them. If it has changed, nothing is saved. */
  seen?: string;
}

export interface Settled {
  scenario: string;
  replicate: number;
  settlement?: Settlement;
  replaced?: Settlement;
}

export function settleDisagreement(root: string, { id, by, passed, note, seen }: SettleOptions): Settled {
  if (!by.trim()) throw new InputError('A settlement needs the name of who made it.');
  const item = sampledItem(root, id);
  return whileLocked(root, () => {
    const [labels, settlements] = [labelsByItem(root), readSettlements(root)];
    const [disagreement] = findRaterDisagreements([item], { labels, settlements });
    if (!disagreement) throw new InputError(`The raters do not differ on ${id}, so there is nothing to settle.`);
    if (seen !== undefined && seen !== disagreementVersion(disagreement)) {
      throw new InputError('Someone has just answered or settled this. Read what they said, and decide again.');
    }
    if (passed === undefined) {
      settlements.delete(id);
    } else {
      const overrules = ratersAgainst(passed, labels.get(id));
      settlements.set(id, { id, passed, by: by.trim(), note: joinNotes(note), overrules });
    }
    writeEntries(join(root, FILE), FORMAT, settlements);
    const { scenario, replicate, settlement: replaced } = disagreement;
    return { scenario, replicate, settlement: settlements.get(id), replaced };
  });
}
