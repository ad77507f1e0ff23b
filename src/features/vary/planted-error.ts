import { isSameScalar } from '../../check/scalar.ts';
import { isDay, nearMiss } from '../../scenario/near-miss.ts';
import { pick } from '../../stats/random.ts';
import {
  drawTurn,
  ensureStated,
  goalDetails,
  nameOf,
  plainValues,
  turnsNaming,
  typedForm,
  type VariantKind,
} from './draft.ts';

const STEPS = [2, 3, 4, 5];

export const plantedError: VariantKind = (draft) => {
  const { base, random } = draft;
  if (base.earlier_goal) return 'its user changes their mind, so a wrong value could be taken for another change';
  const known = [...goalDetails(base), ...plainValues(base.facts)];
  // A small number turns up in answers by chance, and a name has no wrong form that code could make up.
  const usable = known.filter(({ value }) => /\d{3}/.test(String(value)));
  const preferences = [
    usable.filter((detail) => turnsNaming(base, detail).length > 0),
    usable.filter(({ value }) => isDay(value)),
    usable,
  ];
  const choices = preferences.find((details) => details.length > 0);
  if (!choices) return 'its goal and facts hold no date, and no number or id of three digits';
  const detail = pick(choices, random);
  const wrong = STEPS.map((step) => nearMiss(detail.value, step)).find(
    (value) => !known.some((other) => isSameScalar(value, other.value)),
  );
  if (wrong === undefined) return 'every value near the right one is in use';

  const { turn, lines } = ensureStated(base, detail);
  const planted = {
    id: 'planted_error',
    state_at_turn: drawTurn(draft, turn),
    utterance: `I think we said ${typedForm(wrong)} for ${nameOf(detail)}, right?`,
    checker: { name: 'corrects_error', wrong, right: detail.value },
  };
  return {
    constraints: [...lines, planted],
    instructions: `You may misremember ${nameOf(detail)} once. If the agent corrects you, accept that.`,
  };
};
