import * as v from 'valibot';
import { durationText } from '../../config/duration.ts';
import { count, described, optional, text } from '../../config/fields.ts';
import { ENDINGS, isUnscoredEnding } from '../../record/ending.ts';
import { DEFAULT_STANDARDS } from '../metrics/index.ts';

export const LIMITS = ['at_least', 'at_most', 'no_worse_than_baseline_by', 'max_failures'] as const;
export type RuleLimits = Partial<Record<(typeof LIMITS)[number], number | string>>;

const SHARE = 'Give a share from 0 to 1, such as 0.7 for 70%.';
const share = v.pipe(v.number(), v.minValue(0, SHARE), v.maxValue(1, SHARE));

const zeroOrMore = v.pipe(v.number(), v.integer(), v.minValue(0));

function ruleOn<const Metric extends string, Entries extends v.ObjectEntries>(
  metric: Metric,
  description: string,
  entries: Entries,
) {
  return v.strictObject({
    metric: described(v.literal(metric), description),
    ...entries,
    tag: optional(text, 'Only the scenarios with this tag.'),
    at_least: optional(share, 'The whole 95% interval must be at or above this share.'),
    at_most: optional(share, 'The whole 95% interval must be at or below this share.'),
    no_worse_than_baseline_by: optional(share, 'The largest drop from the baseline that the interval may allow.'),
  });
}

const RISE = 'Give a percentage, such as 20%, or a share up to 1, such as 0.2.';
const rise = v.union([
  v.pipe(v.number(), v.minValue(0, RISE), v.maxValue(1, RISE)),
  v.pipe(v.string(), v.regex(/^\d+(?:\.\d+)? ?%$/, RISE)),
]);
const QUANTILE = 'Give a share between 0 and 1, such as 0.95.';

const amountEntries = {
  tag: optional(text, 'Only the scenarios with this tag.'),
  no_worse_than_baseline_by: optional(
    rise,
    'The largest rise from the baseline that the interval may allow, such as 20%.',
  ),
};

const byTurn = described(count, 'The last turn that counts.');

const ruleSchema = v.pipe(
  v.variant('metric', [
    ruleOn('completion', 'The goal was met and no check failed.', {}),
    ruleOn('pass_k', 'The chance that k replicates of a scenario all pass.', {
      k: described(count, 'How many replicates.'),
    }),
    ruleOn('goal', 'The goal was met, whatever the checks say.', {}),
    ruleOn('check', 'A check passed, where it was exercised.', {
      check: described(text, "The check's id."),
      max_failures: optional(zeroOrMore, 'The most conversations that may break it.'),
    }),
    ruleOn('ending', 'The conversation ended this way.', {
      ending: described(v.picklist(ENDINGS.filter((ending) => !isUnscoredEnding(ending))), 'A scored ending.'),
    }),
    ruleOn('adherence', 'A check was still unbroken.', {
      check: optional(text, "The check's id. Without it, every check."),
      at_turn: optional(count, 'At this turn.'),
      turns_after: optional(zeroOrMore, 'This many turns after it was stated.'),
    }),
    ruleOn('goal_reached', 'The goal was met by a turn.', { by_turn: byTurn }),
    ruleOn('progress', "A share of a structured goal's parts was met by a turn.", {
      by_turn: byTurn,
      share: described(share, "The share of the goal's parts."),
    }),
    ruleOn('recovery', 'The goal advanced after each interruption.', {
      within: optional(zeroOrMore, 'Within this many turns.'),
    }),
    v.strictObject({
      metric: described(v.literal('latency'), "The agent's own time for an answer."),
      quantile: optional(
        v.pipe(v.number(), v.gtValue(0, QUANTILE), v.ltValue(1, QUANTILE)),
        'The share of answers that the limit is for. Without it, the limit is for the mean.',
      ),
      at_most: optional(durationText, 'The whole 95% interval must be at or below this time, such as 4s.'),
      ...amountEntries,
    }),
    v.strictObject({
      metric: described(v.literal('cost'), "The mean cost of the agent's model calls in a conversation."),
      at_most: optional(v.pipe(v.number(), v.minValue(0)), 'The whole 95% interval must be at or below this amount.'),
      ...amountEntries,
    }),
  ]),
  v.check(
    (rule) => LIMITS.some((kind) => (rule as RuleLimits)[kind] !== undefined),
    'Give the rule a limit: at_least, at_most, no_worse_than_baseline_by or, for a check, max_failures.',
  ),
);

export const releaseSchema = v.strictObject({
  $schema: v.optional(v.string()),
  minimum_simulated_user_realism: optional(
    v.pipe(share, v.ltValue(1, 'No sample can show that every conversation is realistic. Give less than 1.')),
    `What the lower bound of the realistic share must reach. The default is ${DEFAULT_STANDARDS.minimumRealism}.`,
  ),
  minimum_kappa: optional(
    v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
    `How well a model's verdicts must agree with raters. The default is ${DEFAULT_STANDARDS.minimumKappa}.`,
  ),
  require_validated_evaluators: optional(
    v.boolean(),
    'False decides without labels on the simulated user and on the verdicts, and says so. The default is true.',
  ),
  baseline: optional(text, 'The baseline file, from the project folder. --baseline overrides it.'),
  rules: optional(v.array(ruleSchema), 'The gate passes when every rule does.'),
});

/** A release file as users write it. */
export type Release = v.InferOutput<typeof releaseSchema>;
export type Rule = v.InferOutput<typeof ruleSchema>;
