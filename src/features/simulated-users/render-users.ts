import { countOf, gapText } from '../../format/numbers.ts';
import { lines, paint, paragraphs, section } from '../../format/terminal.ts';
import { rateText } from '../summary/index.ts';
import type { AllUsers, UserRate } from './all-users.ts';

const MEANING = `Only the simulated user differs, so a gap beyond chance is the part of the rate that depends on who plays the user.
It does not show which user is closer to real people: labels do. Models also share blind spots across families,
so a small gap does not show that the rate is right.`;

export function renderUsers({ system, users, goalChecksDiffer, notRun }: AllUsers): string {
  const [first, ...others] = users;
  const warnings = [
    ...others.flatMap(({ name, family }) =>
      family && family === first?.family
        ? `${name} and ${first.name} are both ${family} models, so their gap says nothing about the family's blind spots.`
        : [],
    ),
    ...users.flatMap(({ name, unscored, runId }) =>
      unscored > 0
        ? `With ${name}, ${unscored} of the conversations are unscored. See why with: sparring show ${runId}`
        : [],
    ),
    goalChecksDiffer &&
      'Different models decided the prose goals, which is part of the gap. Give the users one goal_check.',
    notRun.length > 0 && `Not run: ${notRun.join(', ')}.`,
  ];
  return paragraphs(
    section(`${system}, by simulated user`, users.map(userRow), Infinity),
    section(
      'Paired gap',
      others.flatMap(({ name, gap }) => (gap ? [[`${name} minus ${first?.name}`, gapText(gap)]] : [])),
      Infinity,
    ),
    lines(...warnings.map((warning) => warning && paint('yellow', warning))),
    others.length > 0 && MEANING,
  );
}

function userRow({ name, model, family = 'family unknown', completion, runId }: UserRate): string[] {
  const rate = completion.of > 0 ? [`${countOf(completion)} passed`, rateText(completion)] : ['unscored', ''];
  return [name, model ? `${model} (${family})` : 'rules', ...rate, paint('dim', `run ${runId}`)];
}
