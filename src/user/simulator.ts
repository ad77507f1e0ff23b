import type { ConversationMasks } from '../cassette/conversation-masks.ts';
import { GOAL_REVISION, type GoalJudge } from '../judge/goal-question.ts';
import { Prober } from '../judge/probe.ts';
import { type ModelConfig, modelIdentity } from '../model/config.ts';
import type { ModelOptions } from '../model/create-model.ts';
import { createModel } from '../model/create-model.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { digest } from '../util/digest.ts';
import type { JsonObject } from '../util/json.ts';
import { withButtons } from './buttons.ts';
import { DEFAULT_MAX_TURNS, type UserConfig } from './config.ts';
import { promptLeakDetector } from './guards.ts';
import type { Manner } from './manner.ts';
import { toolsByModel } from './model-tools.ts';
import { MODEL_USER_REVISION } from './model-turn.ts';
import { modelUser, modelUserKey } from './model-user.ts';
import { withPinnedLines } from './pinned.ts';
import type { Prompts } from './prompts.ts';
import { describeBriefs } from './role-play.ts';
import { toolsByRule } from './rule-tools.ts';
import { RULE_USER_REVISION, ruleUser } from './rule-user.ts';
import { withScript } from './scripted-lines.ts';
import { sideQuestions } from './side-questions.ts';
import { withScriptedCalls, withTools } from './tools.ts';
import type { UserOptions, UserSession } from './user.ts';
import { inVisit } from './visit.ts';

/** A simulated user as a project declares it. */
export interface UserDefinition {
  name: string;
  config: UserConfig;
  prompts: Prompts;
  manner?: Manner;
}

/** Opens the simulated user of each conversation in a run. */
export interface Simulator {
  version: string;
  maxTurns: number;
  isModel: boolean;
  goalJudge?: GoalJudge;
  open(conversation: UserOptions): UserSession;
  /** The setup part of the keys of the user's recordings. Absent for a user that needs no model. */
  setupKey?(masks: ConversationMasks, scenario: Scenario, facts: JsonObject): string;
}

/** The model that decides prose goals: at temperature 0 and with its own budget, whatever the role-play uses. */
export function goalModelOf(config: UserConfig): ModelConfig | undefined {
  if (config.goal_check || config.provider === 'rules') return config.goal_check;
  const onlyIfLeftOut = (value: unknown): null | undefined => (value === null ? null : undefined);
  return { ...config, temperature: onlyIfLeftOut(config.temperature), max_tokens: onlyIfLeftOut(config.max_tokens) };
}

/** The prompts that a user's version was made from in cassettes of format 1. */
const FORMER_PROMPTS = 'role_play start first answer next stuck resume aside retry styles goal_check'.split(' ');

/** Changes with all that can change what the user says or when it stops, and with nothing else. */
export function digestUser({ config, prompts, manner }: UserDefinition): string {
  return digestSpeaker(
    config,
    config.provider === 'rules'
      ? [RULE_USER_REVISION, config.rules ?? [], config.goal_check && [GOAL_REVISION, prompts.goal_check]]
      : [MODEL_USER_REVISION, GOAL_REVISION, modelIdentity(config), prompts, manner],
  );
}

function digestSpeaker(config: UserConfig, speaker: unknown[]): string {
  const goalModel = goalModelOf(config);
  const limits = [config.max_turns ?? DEFAULT_MAX_TURNS, config.stall_after];
  return digest([speaker, limits, goalModel && modelIdentity(goalModel)]);
}

export function createSimulator(definition: UserDefinition, options: ModelOptions & { root: string }): Simulator {
  const { config, prompts } = definition;
  const version = digestUser(definition);
  const goalModel = goalModelOf(config);
  const openUnscripted = unscriptedUser(definition, version, options);
  return {
    version,
    maxTurns: config.max_turns ?? DEFAULT_MAX_TURNS,
    isModel: config.provider !== 'rules',
    goalJudge: goalModel && {
      model: createModel(goalModel, options),
      modelName: goalModel.model,
      version: digest([GOAL_REVISION, modelIdentity(goalModel), prompts.goal_check]),
      formerVersion: digest([modelIdentity(goalModel), prompts.goal_check]),
      prompt: prompts.goal_check,
      prober: new Prober(goalModel, options.root),
    },
    open: (conversation) =>
      inVisit(conversation, config.provider !== 'rules', (options) => {
        const { scenario } = options;
        return withScriptedCalls(withScript(withPinnedLines(openUnscripted(options), options), scenario), scenario);
      }),
    setupKey:
      config.provider === 'rules'
        ? undefined
        : (masks, scenario, facts) => modelUserKey(masks, version, scenario, describeBriefs(scenario, facts)),
  };
}

function unscriptedUser(
  { config, prompts, manner }: UserDefinition,
  version: string,
  options: ModelOptions,
): Simulator['open'] {
  if (config.provider === 'rules') {
    const { rules = [] } = config;
    return (conversation) => {
      const user = withButtons(ruleUser(rules, conversation), conversation);
      return withTools(user, conversation, () => toolsByRule(rules, conversation));
    };
  }
  const former = Object.fromEntries(Object.entries(prompts).filter(([key]) => FORMER_PROMPTS.includes(key)));
  const userModel = {
    model: createModel(config, options),
    modelName: config.model,
    version,
    formerVersion: digestSpeaker(config, [1, modelIdentity(config), former]),
    prompts,
    manner,
    leaksPrompt: promptLeakDetector(prompts),
  };
  return (conversation) => {
    const ask = sideQuestions(userModel, conversation);
    const user = withButtons(modelUser(userModel, conversation), conversation, ask);
    return withTools(user, conversation, () => toolsByModel(ask, conversation));
  };
}
