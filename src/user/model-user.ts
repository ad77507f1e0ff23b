import { userSetupKey } from '../cassette/keys.ts';
import type { Recorder } from '../cassette/recorder.ts';
import type { Model, ModelMessage } from '../model/model.ts';
import type { DiscardedEvent } from '../record/record.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { JsonObject } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import { generate } from './generate.ts';
import type { Prompts } from './prompts.ts';
import { describeBriefs, drawStyle, notesFor, SwappedHistory } from './role-play.ts';
import { toAction, type UserSession } from './user.ts';

/** The same for every conversation of a run. */
export interface UserModel {
  model: Model;
  modelName: string;
  version: string;
  prompts: Prompts;
  leaksPrompt(text: string): boolean;
}

export interface UserOptions {
  scenario: Scenario;
  facts: JsonObject;
  replicate: number;
  recorder: Recorder;
  onDiscard(event: DiscardedEvent): void;
  signal: AbortSignal;
}

/** Keeps the sampling seeds of replicates apart, also after retries have stepped them. */
const SEEDS_PER_REPLICATE = 100;

/** A user played by a model, through the cassette. */
export function modelUser(userModel: UserModel, options: UserOptions): UserSession {
  const { scenario, facts, replicate, recorder, onDiscard, signal } = options;
  const { prompts } = userModel;
  const history = new SwappedHistory(prompts);
  const style = drawStyle(prompts.styles, scenario, replicate);
  const briefs = describeBriefs(scenario, facts);
  const { briefBefore, briefAfter, mindChangesAt } = briefs;
  const setup = userSetupKey(recorder.masks, { version: userModel.version, ...briefs });
  let role: { userBrief: typeof briefBefore; system: ModelMessage; told: string } | undefined;

  const next: UserSession['next'] = async (view) => {
    const { turn, messages, focus } = view;
    const request = `${recorder.masks.history} ${focus}`;
    const { reply, replayed } = await recorder.call(
      { kind: 'user', setup, request, replicate, turn, model: userModel.modelName },
      (withUsage) => {
        const userBrief = turn < mindChangesAt ? briefBefore : briefAfter;
        if (!role || role.userBrief !== userBrief) {
          const content = fillParagraphs(prompts.role_play, { ...userBrief, style });
          role = { userBrief, system: { role: 'system', content }, told: Object.values(userBrief).join('\n') };
        }
        const { system, told } = role;
        const notes = notesFor(view, prompts, userBrief);
        return generate({
          model: withUsage(userModel.model),
          seed: scenario.seed + replicate * SEEDS_PER_REPLICATE,
          messages: (problem) => [
            system,
            ...history.after(messages, problem ? [...notes, fillParagraphs(prompts.retry, { problem })] : notes),
          ],
          guards: { messages, userBrief: told, leaksPrompt: userModel.leaksPrompt },
          onDiscard: (text, reason) => onDiscard({ type: 'discarded', turn, text, reason }),
          signal,
        });
      },
    );
    return toAction(reply, replayed ? 'replayed' : 'generated');
  };
  return { next };
}
