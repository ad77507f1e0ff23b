import type { ConversationMasks } from '../cassette/conversation-masks.ts';
import { userSetupKey } from '../cassette/keys.ts';
import type { Model, ModelMessage } from '../model/model.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { fillParagraphs } from '../util/template.ts';
import { listCalls, openBriefs } from './brief.ts';
import { drawManner, type Manner } from './manner.ts';
import { type ModelTurn, playTurn } from './model-turn.ts';
import type { Prompts } from './prompts.ts';
import { describeBriefs, drawStyle, SwappedHistory, type UserBrief, type UserBriefs } from './role-play.ts';
import { Speaker } from './speaker.ts';
import { toAction, type UserOptions, type UserSession } from './user.ts';

/** The same for every conversation of a run. */
export interface UserModel {
  model: Model;
  modelName: string;
  version: string;
  /** What the version was in cassettes of format 1. */
  formerVersion: string;
  prompts: Prompts;
  manner?: Manner;
  leaksPrompt(text: string): boolean;
}

/** Keeps the sampling seeds of replicates apart, also after retries have stepped them. */
const SEEDS_PER_REPLICATE = 100;

/** The setup part of the keys of a user's recordings. */
export function modelUserKey(
  masks: ConversationMasks,
  version: string,
  scenario: Scenario,
  briefs: UserBriefs,
): string {
  // An intent replaces the goal in the prompts, but decisions go by the goal's arguments too.
  const calls = listCalls(scenario.goal).map(([tool, args]) => [tool, Object.fromEntries(args)]);
  const policy = [calls, scenario.patience ?? null];
  return userSetupKey(masks, { version, ...briefs, policy });
}

/** All the recordings of a scenario's user share their `setup`, so what a later visit changes goes in the request. */
export function recordingPlace(
  version: string,
  { scenario, facts, visit, recorder: { masks } }: UserOptions,
  briefs: UserBriefs = describeBriefs(scenario, facts),
): { setup: string; inVisit: string; earlierTurns: number } {
  const own = modelUserKey(masks, version, scenario, briefs);
  if (!visit) return { setup: own, inVisit: '', earlierTurns: 0 };
  const { number, earlierTurns, of } = visit;
  const setup = modelUserKey(masks, version, of.scenario, describeBriefs(of.scenario, of.facts));
  const gaps = of.scenario.visits?.slice(0, number - 1).map(({ after }) => after);
  return { setup, inVisit: ` visit ${number} ${earlierTurns} ${gaps} ${own}`, earlierTurns };
}

/** A user played by a model, through the cassette. */
export function modelUser(userModel: UserModel, options: UserOptions): UserSession {
  const { scenario, facts, replicate, now, recorder, onDiscard, signal } = options;
  const { prompts, leaksPrompt } = userModel;
  const history = new SwappedHistory(prompts);
  // A trait such as "as few words as you can" would overrule the manner, whose draws also set replicates apart.
  const style = userModel.manner ? '' : drawStyle(prompts.styles, scenario, replicate);
  const briefs = describeBriefs(scenario, facts);
  const briefAt = openBriefs(scenario, facts, now);
  const { setup, inVisit, earlierTurns } = recordingPlace(userModel.version, options, briefs);
  const formerSetup = recorder.callsNothing
    ? userSetupKey(recorder.masks, { version: userModel.formerVersion, ...briefs })
    : undefined;
  let role: { userBrief: UserBrief; system: ModelMessage } | undefined;

  const next: UserSession['next'] = async (view) => {
    const { turn, messages, focus } = view;
    const request = `${recorder.masks.history} ${focus}${inVisit}`;
    const { reply, replayed } = await recorder.call<ModelTurn>(
      { kind: 'user', setup, formerSetup, request, replicate, turn: earlierTurns + turn, model: userModel.modelName },
      (withUsage) => {
        const userBrief = turn < briefs.mindChangesAt ? briefs.briefBefore : briefs.briefAfter;
        const brief = briefAt(turn);
        // A model opens with every fact that it is shown, so it sees none until the agent can have asked for one.
        const shown = turn === 1 && !brief.isFreeForm ? { ...userBrief, facts: '' } : userBrief;
        if (role?.userBrief !== shown) {
          role = {
            userBrief: shown,
            system: { role: 'system', content: fillParagraphs(prompts.role_play, { ...shown, style }) },
          };
        }
        const { system } = role;
        const speaker = new Speaker({
          model: withUsage(userModel.model),
          seed: scenario.seed + replicate * SEEDS_PER_REPLICATE,
          messages: (notes) => [system, ...history.after(messages, notes)],
          onDiscard: (text, reason) => onDiscard({ type: 'discarded', turn, text, reason }),
          signal,
        });
        const manner = drawManner(userModel.manner, view, `${scenario.id} ${scenario.seed} ${replicate}`);
        return playTurn(speaker, { prompts, userBrief, brief, view, manner, leaksPrompt });
      },
    );
    return toAction(reply, reply.templated ? 'rule' : replayed ? 'replayed' : 'generated');
  };
  return { next };
}
