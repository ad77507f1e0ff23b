import * as v from 'valibot';
import { StoredRun } from '../../store/stored-run.ts';
import { digest } from '../../util/digest.ts';
import type { Comparable } from '../compare/index.ts';
import { type Limit, limitText, listLimits } from './limits.ts';
import { resolveMetric } from './metric.ts';
import { resolveStandards } from './read-release.ts';
import { LIMITS, type Release, type Rule, releaseSchema } from './release.ts';

/** How a release file asks less than the one that the baseline stored. A run, or an older baseline, stores none. */
export function relaxationsSince(baseline: Comparable | undefined, release: Release, run: StoredRun): string[] {
  if (!baseline || baseline instanceof StoredRun || !baseline.release) return [];
  const stored = v.safeParse(releaseSchema, baseline.release);
  if (!stored.success) return [`unknown, because the rules in ${baseline.file} cannot be read`];
  const before = stored.output;
  const rules = (before.rules ?? []).flatMap((rule) => {
    const { name } = resolveMetric(run, rule);
    const alike = (release.rules ?? [])
      .filter((other) => digestSubject(other) === digestSubject(rule))
      .flatMap(listLimits);
    return listLimits(rule).flatMap((limit) => {
      const [now] = alike.filter(({ kind }) => kind === limit.kind).sort((a, b) => strictness(b) - strictness(a));
      if (now && strictness(now) >= strictness(limit)) return [];
      return `"${name} ${limitText(limit)}" ${now ? `is now "${limitText(now)}"` : 'was removed'}`;
    });
  });
  const [was, is] = [resolveStandards(before), resolveStandards(release)];
  const settings = [
    is.minimumRealism < was.minimumRealism &&
      `minimum_simulated_user_realism went from ${was.minimumRealism} to ${is.minimumRealism}`,
    is.minimumKappa < was.minimumKappa && `minimum_kappa went from ${was.minimumKappa} to ${is.minimumKappa}`,
    before.require_validated_evaluators !== false &&
      release.require_validated_evaluators === false &&
      'require_validated_evaluators was switched off',
  ];
  return [...rules, ...settings.filter((text) => text !== false)];
}

/** What a rule measures, whatever its limits. */
function digestSubject(rule: Rule): string {
  return digest(Object.fromEntries(Object.entries(rule).filter(([key]) => !LIMITS.some((kind) => kind === key))));
}

function strictness(limit: Limit): number {
  if (limit.kind === 'max_failures') return -limit.count;
  if (limit.kind === 'max_amount') return -limit.amount;
  if (limit.kind === 'max_rise') return -limit.rise;
  return limit.kind === 'at_least' ? limit.share : -limit.share;
}
