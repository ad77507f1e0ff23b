import type { ConversationMasks } from '../cassette/conversation-masks.ts';
import { userSetupKey } from '../cassette/keys.ts';
import type { GoalJudge } from '../judge/goal-question.ts';
import { type ModelConfig, modelIdentity } from '../model/config.ts';
import type { ModelOptions } from '../model/create-model.ts';
import { createModel } from '../model/create-model.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { buildScript } from '../scenario/script.ts';
import { digest } from '../util/digest.ts';
import type { JsonObject } from '../util/json.ts';
import { DEFAULT_MAX_TURNS, type UserConfig } from './config.ts';
import { GUARDS_REVISION, promptLeakDetector } from './guards.ts';
import { modelUser, type UserOptions } from './model-user.ts';
import type { Prompts } from './prompts.ts';
import { describeBriefs } from './role-play.ts';
import { RULE_USER_REVISION, ruleUser } from './rule-user.ts';
import type { Focus, UserSession } from './user.ts';

/** A simulated user as a project declares it. */
export interface UserDefinition {
  name: string;
  config: UserConfig;
  prompts: Prompts;
}

/** Opens the simulated user of each conversation in a run. */
export interface Simulator {
  version: string;
  maxTurns: number;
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

/** Changes with all that can change what the user says or when it stops, and with nothing else. */
export function digestUser({ config, prompts }: UserDefinition): string {
  const goalModel = goalModelOf(config);
  const speaker =
    config.provider === 'rules'
      ? [RULE_USER_REVISION, config.rules ?? [], goalModel && prompts.goal_check]
      : [GUARDS_REVISION, modelIdentity(config), prompts];
  const limits = [config.max_turns ?? DEFAULT_MAX_TURNS, config.stall_after];
  return digest([speaker, limits, goalModel && modelIdentity(goalModel)]);
}

export function createSimulator(definition: UserDefinition, options: ModelOptions = {}): Simulator {
  const { config, prompts } = definition;
  const version = digestUser(definition);
  const goalModel = goalModelOf(config);
  const openUnscripted = unscriptedUser(definition, version, options);
  return {
    version,
    maxTurns: config.max_turns ?? DEFAULT_MAX_TURNS,
    goalJudge: goalModel && {
      model: createModel(goalModel, options),
      modelName: goalModel.model,
      version: digest([modelIdentity(goalModel), prompts.goal_check]),
      prompt: prompts.goal_check,
    },
    open: (conversation) => withScript(openUnscripted(conversation), conversation.scenario),
    setupKey:
      config.provider === 'rules'
        ? undefined
        : (masks, scenario, facts) => userSetupKey(masks, { version, ...describeBriefs(scenario, facts) }),
  };
}

function unscriptedUser(
  { config, prompts }: UserDefinition,
  version: string,
  options: ModelOptions,
): Simulator['open'] {
  if (config.provider === 'rules') return (conversation) => ruleUser({ ...conversation, rules: config.rules ?? [] });
  const leaksPrompt = promptLeakDetector([
    prompts.role_play,
    prompts.first,
    prompts.next,
    prompts.stuck,
    prompts.resume,
    prompts.aside,
    prompts.retry,
  ]);
  const userModel = { model: createModel(config, options), modelName: config.model, version, prompts, leaksPrompt };
  return (conversation) => modelUser(userModel, conversation);
}

/** Says the scenario's fixed lines at their turns, and leaves the others to `user`. */
function withScript(user: UserSession, scenario: Scenario): UserSession {
  const script = buildScript(scenario);

  // `resume` applies to one unscripted turn only. `aside` lasts until the next interruption.
  function focusAt(turn: number): Focus | undefined {
    let spokeSince = false;
    for (let earlier = turn - 1; earlier > 0 && script.size > 0; earlier--) {
      const line = script.get(earlier);
      if (line?.resumesGoal === false) return 'aside';
      if (line?.resumesGoal) return spokeSince ? undefined : 'resume';
      spokeSince ||= !line;
    }
    return undefined;
  }

  return {
    next(view) {
      const line = script.get(view.turn);
      if (!line) return user.next({ ...view, focus: focusAt(view.turn) });
      return Promise.resolve({ type: 'say', text: line.text, source: 'scripted', line: line.line });
    },
  };
}
