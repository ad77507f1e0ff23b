import type { Player } from '../cassette/recorder.ts';
import type { Model, ModelMessage } from '../model/model.ts';
import type { DiscardedEvent } from '../record/record.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { JsonObject } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import { generate } from './generate.ts';
import type { Prompts } from './prompts.ts';
import { briefingAt, drawStyle, notesFor, SwappedHistory } from './role-play.ts';
import type { User } from './user.ts';

/** The same for every conversation of a run. */
export interface Actor {
  model: Model;
  modelName: string;
  version: string;
  prompts: Prompts;
  recites(text: string): boolean;
}

export interface ModelUserOptions {
  scenario: Scenario;
  facts: JsonObject;
  replicate: number;
  player: Player;
  onDiscard(event: DiscardedEvent): void;
  signal: AbortSignal;
}

/** Keeps the sampling seeds of replicates apart, also after retries have stepped them. */
const SEEDS_PER_REPLICATE = 100;

/** A user played by a model, through the cassette. */
export function modelUser(actor: Actor, options: ModelUserOptions): User {
  const { scenario, facts, replicate, player, onDiscard, signal } = options;
  const { prompts } = actor;
  const history = new SwappedHistory(prompts);
  const style = drawStyle(prompts.styles, scenario, replicate);
  const mindChangesAt = scenario.earlier_goal?.until_turn ?? 1;
  const before = briefingAt(scenario, facts, 1);
  const after = mindChangesAt > 1 ? briefingAt(scenario, facts, mindChangesAt) : before;
  const setup = player.digestOf([actor.version, before, after, mindChangesAt, scenario.seed]);
  let role: { briefing: typeof before; system: ModelMessage; told: string } | undefined;

  return async (cue) => {
    const { turn, messages, focus } = cue;
    const request = `${player.history} ${focus}`;
    const { reply, replayed } = await player.play(
      { kind: 'user', setup, request, replicate, turn, model: actor.modelName },
      (meter) => {
        const briefing = turn < mindChangesAt ? before : after;
        if (!role || role.briefing !== briefing) {
          const content = fillParagraphs(prompts.role_play, { ...briefing, style });
          role = { briefing, system: { role: 'system', content }, told: Object.values(briefing).join('\n') };
        }
        const { system, told } = role;
        const notes = notesFor(cue, prompts, briefing);
        return generate({
          model: meter(actor.model),
          seed: scenario.seed + replicate * SEEDS_PER_REPLICATE,
          messages: (problem) => [
            system,
            ...history.after(messages, problem ? [...notes, fillParagraphs(prompts.retry, { problem })] : notes),
          ],
          guards: { messages, briefing: told, recites: actor.recites },
          onDiscard: (text, reason) => onDiscard({ type: 'discarded', turn, text, reason }),
          signal,
        });
      },
    );
    return { ...reply, source: replayed ? 'replayed' : 'generated' };
  };
}
