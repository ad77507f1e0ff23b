import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fillIn } from '../features/labels/support.ts';
import { sparring } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { publicData } from './support.ts';

// The ratings are by the crowd workers and annotators of the DUO corpus (Numaya et al. 2025).
test.for([
  ['en', -0.1715, 0.303],
  ['ja', 0.092, 0.069],
])('the ratings of DUO (%s) are too weak to calibrate on', async ([language, fleiss, cohen]) => {
  const data = publicData(`duo-wow/${language}`);
  const dialogues = readdirSync(data).map((name) => JSON.parse(readFileSync(join(data, name), 'utf8')));
  const liked = dialogues.filter((dialogue) => dialogue.subjective_evaluation.preference >= 4);
  // The user's own rating plays the automatic verdict.
  const root = folderWith({
    'sparring.yaml': {
      scenarios: 'scenarios.yaml',
      checks: './checks.mjs',
      every_conversation: [{ checker: 'liked' }],
      system: { simulated_user: { provider: 'rules' } },
    },
    'scenarios.yaml': { id: 'unused', persona: 'Anyone.', goal: { chat: {} } },
    'checks.mjs': `const ids = ${JSON.stringify(liked.map(({ dialogue_id }) => String(dialogue_id)))};
      export default { liked: ({ scenario }) => ids.includes(scenario.id) };`,
  });
  for (const args of [
    ['runs', 'import', data],
    ['runs', 'rescore'],
    ['labels', 'export'],
  ]) {
    expect(await sparring(root, ...args)).toMatchObject({ code: 0 });
  }
  const scoresOf = (id) =>
    dialogues.find(({ dialogue_id }) => String(dialogue_id) === id).objective_evaluation.preference_scores;
  const sheets = [0, 1, 2].map((rater) =>
    fillIn(root, 'sheet.csv', `${rater}.csv`, ({ scenario }) => ({
      passed: scoresOf(scenario)[rater] >= 4,
      rater: `DUO rater ${rater + 1}`,
    })),
  );
  await sparring(root, 'labels', 'import', ...sheets);
  const [calibration] = (await sparring(root, 'labels', 'status', '--json')).json.calibrations;
  expect(calibration).toMatchObject({
    labelled: dialogues.length,
    rater_agreement: { kappa: expect.closeTo(fleiss, 4) },
    agreement: { kappa: expect.closeTo(cohen, 4) },
    sentence: expect.stringContaining('too weak to calibrate on'),
    corrections: [],
  });
});
