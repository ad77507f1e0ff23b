import { compareText } from '../util/text.ts';
import { ROLES, type Role } from './usage.ts';

/** What a provider says answered a call. Behind an alias, it can change while the configured name does not. */
export interface ReportedModel {
  model?: string;
  fingerprint?: string;
}

/** Each role's distinct reports, sorted. */
export type ReportedModels = Partial<Record<Role, ReportedModel[]>>;

export interface ModelMove {
  role: Role;
  what: keyof ReportedModel;
  before: string[];
  after: string[];
}

const ROLE_NAMES = { agent: 'agent', user: 'simulated user', goal_check: 'goal check', judge: 'judge' };

/** Undefined when the provider reported neither. */
export function reportedModel(model: unknown, fingerprint: unknown): ReportedModel | undefined {
  const stated: ReportedModel = {};
  if (model && typeof model === 'string') stated.model = model;
  if (fingerprint && typeof fingerprint === 'string') stated.fingerprint = fingerprint;
  return stated.model || stated.fingerprint ? stated : undefined;
}

export function addReported(total: ReportedModels, role: Role, reported: ReportedModel | undefined): void {
  const known = total[role] ?? [];
  if (!reported || known.some((other) => compare(other, reported) === 0)) return;
  total[role] = [...known, reported].sort(compare);
}

/** Undefined when nothing was reported. */
export function mergeReported(...parts: (ReportedModels | undefined)[]): ReportedModels | undefined {
  const total: ReportedModels = {};
  for (const role of ROLES) {
    for (const part of parts) for (const one of part?.[role] ?? []) addReported(total, role, one);
  }
  return Object.keys(total).length > 0 ? total : undefined;
}

/** What differs between two runs. A role that either side has no report of is not known to have moved. */
export function movedModels(earlier: ReportedModels = {}, later: ReportedModels = {}): ModelMove[] {
  return ROLES.flatMap((role) =>
    (['model', 'fingerprint'] as const)
      .map((what) => ({ role, what, before: valuesOf(earlier[role], what), after: valuesOf(later[role], what) }))
      .filter(({ before, after }) => before.length > 0 && after.length > 0 && before.join() !== after.join())
      .slice(0, 1),
  );
}

export function describeMove({ role, what, before, after }: ModelMove): string {
  return `The ${ROLE_NAMES[role]}'s reported ${what} moved from ${before.join(', ')} to ${after.join(', ')}.`;
}

/** A sentence for each role that more than one model, or fingerprint, answered for. */
export function describeMixedModels(reported: ReportedModels = {}): string[] {
  return ROLES.flatMap((role) => {
    const [models, fingerprints] = [valuesOf(reported[role], 'model'), valuesOf(reported[role], 'fingerprint')];
    const moved = (what: string, values: string[]): string =>
      `The ${ROLE_NAMES[role]}'s reported ${what} moved: this run and its recordings have replies from ${values.join(' and ')}.`;
    if (models.length < 2) return fingerprints.length < 2 ? [] : moved('fingerprint', fingerprints);
    // An agent may use several models by design.
    if (role === 'agent') return `The agent's replies came from more than one model: ${models.join(' and ')}.`;
    return `${moved('model', models)} To replace older recordings, run with --record.`;
  });
}

function valuesOf(reports: readonly ReportedModel[] = [], what: keyof ReportedModel): string[] {
  return [...new Set(reports.flatMap((report) => report[what] ?? []))].sort();
}

function compare(a: ReportedModel, b: ReportedModel): number {
  return compareText(a.model ?? '', b.model ?? '') || compareText(a.fingerprint ?? '', b.fingerprint ?? '');
}
