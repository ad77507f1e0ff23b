import { isDeepStrictEqual } from 'node:util';
import { listReadOnlyTools, readCapabilities } from '../../agent/config.ts';
import { whyUnfaultable } from '../../agent/faultable.ts';
import { readJudge } from '../../project/judging.ts';
import type { Project } from '../../project/project.ts';
import type { ToolFault } from '../../scenario/faults.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { buildScript } from '../../scenario/script.ts';
import { type Random, seededRandom, shuffled } from '../../stats/random.ts';
import { DEFAULT_MAX_TURNS } from '../../user/config.ts';
import { changedMind } from './changed-mind.ts';
import { demandsDetails } from './demands-details.ts';
import type { VariantKind } from './draft.ts';
import { abandonedSubtask, asksAgain, digression, impatient } from './manners.ts';
import { plantedError } from './planted-error.ts';
import { agentMistake, toolError, toolOutage, toolTimeout } from './tool-faults.ts';

/** In the order in which several are added to one scenario. */
export const CHALLENGES = {
  asks_again: asksAgain,
  planted_error: plantedError,
  changed_mind: changedMind,
  demands_details: demandsDetails,
  impatient,
  digression,
  abandoned_subtask: abandonedSubtask,
  agent_mistake: agentMistake,
  tool_error: toolError,
  tool_timeout: toolTimeout,
  tool_outage: toolOutage,
} satisfies Record<string, VariantKind>;

export type ChallengeName = keyof typeof CHALLENGES;

/** The kind that has one challenge from each of `GROUPS`. */
export const COMBINED = 'combined';
/** Challenges from different groups leave each other fair. */
const GROUPS: ChallengeName[][] = [
  ['planted_error', 'changed_mind', 'demands_details'],
  ['asks_again', 'digression', 'abandoned_subtask'],
  ['tool_error'],
];

/** Each added line raises the turn limit, so that it takes none of the turns that the agent needs for the task. */
const TURNS_PER_LINE = 2;

export interface VariantOptions {
  seed: number;
  /** The kind was asked for by name, so it is written even where its conversations may go unscored. */
  isNamed: boolean;
}

interface Setting extends Pick<VariantOptions, 'isNamed'> {
  project: Project;
  random: Random;
}

/** `kind` is `combined`, or the names of challenges joined by `+`. */
export function variantId(base: string, kind: string): string {
  return `${base}--${kind.replaceAll('_', '-').replaceAll('+', '--')}`;
}

/** Text says why there is none. */
export function createVariant(
  base: Scenario,
  kind: string,
  project: Project,
  { seed, isNamed }: VariantOptions,
): Scenario | string {
  const id = variantId(base.id, kind);
  const setting = { project, isNamed, random: seededRandom(`${id} ${base.seed} ${seed}`) };
  const varied = kind === COMBINED ? addOneOfEach(base, setting) : addAll(base, kind, setting);
  if (typeof varied === 'string') return varied;
  // Recorded lines would go on stating what the variant changes.
  return { ...varied, id, variant: { of: base.id, kind }, origin: undefined, pinned: undefined };
}

function addAll(base: Scenario, kind: string, setting: Setting): Scenario | string {
  const names = kind.split('+') as ChallengeName[];
  let scenario = base;
  for (const name of names) {
    const harder = addChallenge(scenario, name, setting);
    if (typeof harder === 'string') return names.length > 1 ? `for ${name}, ${harder}` : harder;
    scenario = harder;
  }
  return scenario;
}

function addOneOfEach(base: Scenario, setting: Setting): Scenario | string {
  let scenario = base;
  let added = 0;
  for (const group of GROUPS) {
    const harder = shuffled(group, setting.random)
      .map((name) => addChallenge(scenario, name, setting))
      .find((one) => typeof one !== 'string');
    if (harder) [scenario, added] = [harder, added + 1];
  }
  return added > 1 ? scenario : 'fewer than two challenges suit it together';
}

function addChallenge(base: Scenario, name: ChallengeName, { project, random, isNamed }: Setting): Scenario | string {
  const { tools, systems, hooks, settings, rules } = project;
  const made = CHALLENGES[name]({
    base,
    tools,
    checkers: rules.checkers,
    random,
    mayNeedJudge: isNamed || readJudge(settings) !== undefined,
    seesActions: hooks.observe !== undefined || systems.every((system) => readCapabilities(system).seesTools),
    whyUnfaultable: (fault) => findObstacle(fault, project, isNamed),
  });
  if (typeof made === 'string') return made;
  const { baseConstraints = base.constraints, ...challenge } = made;
  const taken = [...baseConstraints, ...(rules.everyConversation ?? []), ...(settings.rubrics ?? [])];
  // A check that is there already, with the same settings, need not be added.
  const added = challenge.constraints.filter((one) => one.utterance || !taken.some((other) => isSameCheck(one, other)));
  const clash = added.find(({ id }) => taken.some((other) => other.id === id));
  if (clash) return `it already has a check with the id ${clash.id}`;

  const harder: Scenario = {
    ...base,
    ...challenge,
    constraints: [...baseConstraints, ...added],
    // The first rule that matches wins.
    rules: [...(challenge.rules ?? []), ...base.rules],
    instructions: [base.instructions, challenge.instructions].filter(Boolean).join(' '),
  };
  const budget = base.max_turns ?? settings.system.simulated_user.max_turns ?? DEFAULT_MAX_TURNS;
  const faultLines = (challenge.faults ?? []).flatMap((fault) => (fault.user_says ? [fault, fault] : [fault]));
  const lines = added.filter(({ utterance }) => utterance).length + faultLines.length;
  return { ...harder, max_turns: Math.max(budget + lines * TURNS_PER_LINE, ...buildScript(harder).keys()) };
}

function isSameCheck(one: { id: string; checker?: unknown }, other: typeof one): boolean {
  return one.id === other.id && isDeepStrictEqual(one.checker, other.checker);
}

/** The variant has to run with every version of the agent. */
function findObstacle(fault: ToolFault, { systems, tools }: Project, isNamed: boolean): string | undefined {
  const { tool } = fault;
  if (systems.some((system) => listReadOnlyTools(system, tools).includes(tool))) return `${tool} only reads`;
  const obstacle = systems.map((system) => whyUnfaultable(fault, system, tools)).find(Boolean);
  if (obstacle || isNamed || Object.hasOwn(tools, tool)) return obstacle;
  return `${tool} is the agent's own tool. If it goes through wrapTools, ask for this kind with --kind`;
}
