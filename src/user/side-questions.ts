import type { Model } from '../model/model.ts';
import { digestText } from '../util/digest.ts';
import type { Json } from '../util/json.ts';
import { recordingPlace, type UserModel } from './model-user.ts';
import type { UserOptions } from './user.ts';

/** Puts a question to the user's model outside the role-play, through the cassette. `about` is all that its prompt holds. */
export type AskAside = <Answer extends Json>(
  question: { turn: number; about: Json },
  ask: (model: Model, signal: AbortSignal) => Promise<Answer>,
) => Promise<{ reply: Answer; replayed: boolean }>;

export function sideQuestions({ model, modelName, version }: UserModel, options: UserOptions): AskAside {
  const { recorder, replicate, signal } = options;
  let place: ReturnType<typeof recordingPlace> | undefined;
  return ({ turn, about }, ask) => {
    place ??= recordingPlace(version, options);
    const { setup, inVisit, earlierTurns } = place;
    const request = `${recorder.masks.history} ${digestText(inVisit)} ${recorder.masks.digest({ about })}`;
    return recorder.call(
      { kind: 'user', setup, request, replicate, turn: earlierTurns + turn, model: modelName },
      (withUsage) => ask(withUsage(model), signal),
    );
  };
}
