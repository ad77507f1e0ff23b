import { readCapabilities } from '../../agent/config.ts';
import type { Project } from '../../project/project.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { buildScript } from '../../scenario/script.ts';
import { seededRandom } from '../../stats/random.ts';
import { DEFAULT_MAX_TURNS } from '../../user/config.ts';
import { changedMind } from './changed-mind.ts';
import { demandsDetails } from './demands-details.ts';
import type { VariantKind } from './draft.ts';
import { abandonedSubtask, asksAgain, digression, impatient } from './manners.ts';
import { plantedError } from './planted-error.ts';

export const VARIANT_KINDS = {
  asks_again: asksAgain,
  planted_error: plantedError,
  changed_mind: changedMind,
  demands_details: demandsDetails,
  impatient,
  digression,
  abandoned_subtask: abandonedSubtask,
} satisfies Record<string, VariantKind>;

export type KindName = keyof typeof VARIANT_KINDS;

/** Each added line raises the turn limit, so that it takes none of the turns that the agent needs for the task. */
const TURNS_PER_LINE = 2;

export function variantId(base: string, kind: KindName): string {
  return `${base}--${kind.replaceAll('_', '-')}`;
}

/** Text says why there is none. */
export function createVariant(base: Scenario, kind: KindName, seed: number, project: Project): Scenario | string {
  const { tools, systems, hooks, settings } = project;
  const id = variantId(base.id, kind);
  const seesActions = hooks.observe !== undefined || systems.every((system) => readCapabilities(system).seesTools);
  const challenge = VARIANT_KINDS[kind]({
    base,
    tools,
    seesActions,
    random: seededRandom(`${id} ${base.seed} ${seed}`),
  });
  if (typeof challenge === 'string') return challenge;
  const taken = [...base.constraints, ...(project.rules.everyConversation ?? []), ...(settings.rubrics ?? [])];
  const clash = challenge.constraints.find((added) => taken.some((other) => other.id === added.id));
  if (clash) return `it already has a check with the id ${clash.id}`;

  const variant: Scenario = {
    ...base,
    ...challenge,
    id,
    constraints: [...base.constraints, ...challenge.constraints],
    // The first rule that matches wins.
    rules: [...(challenge.rules ?? []), ...base.rules],
    instructions: [base.instructions, challenge.instructions].filter(Boolean).join(' '),
    variant: { of: base.id, kind },
    origin: undefined,
    // Recorded lines would go on stating what the variant changes.
    pinned: undefined,
  };
  const budget = base.max_turns ?? settings.system.simulated_user.max_turns ?? DEFAULT_MAX_TURNS;
  const lines = challenge.constraints.filter(({ utterance }) => utterance).length;
  return { ...variant, max_turns: Math.max(budget + lines * TURNS_PER_LINE, ...buildScript(variant).keys()) };
}
