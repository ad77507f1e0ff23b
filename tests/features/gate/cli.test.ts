import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';

const release = (...rules) => ({ require_validated_evaluators: false, rules });

function project(rules) {
  return folderWith({
    'sparring.yaml': {
      scenarios: 'scenarios.json',
      system: {
        agent: './agent.mjs',
        versions: { idle: { options: { idle: true } } },
        simulated_user: { provider: 'rules', max_turns: 1 },
      },
    },
    'scenarios.json': Array.from({ length: 20 }, (_, n) => ({ id: `s${n}`, persona: 'A nurse.', goal: { book: {} } })),
    'agent.mjs': `export default ({ options }) =>
      ({ text: 'Done.', toolCalls: options.idle ? [] : [{ name: 'book', args: {}, result: 'ok' }] });`,
    'release.yaml': release(...rules),
    'change.yaml': release({ metric: 'completion', no_worse_than_baseline_by: 0.2 }),
  });
}

test('run --gate and gate give the decision as JSON and as the exit code', async () => {
  const root = project([{ metric: 'completion', at_least: 0.7 }]);
  const good = await sparring(root, 'run', '--gate', '--json');
  expect(good).toMatchObject({ code: 0, json: { scored: 20, gate: { decision: 'PASS', reasons: [] } } });
  // "latest" is the run before this one.
  const bad = await sparring(root, 'run', '--system', 'idle', '--release', 'change.yaml', '--baseline', 'latest');
  expect(bad).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Gate: FAIL.*worse_than_baseline.*0 of 20 passed.*\nNext\n/s),
  });
  const unsure = await sparring(
    root,
    'gate',
    good.json.run_id,
    '--release',
    'change.yaml',
    '--json',
    '--markdown',
    'gate.md',
  );
  expect(unsure).toMatchObject({ code: 3, json: { decision: 'INSUFFICIENT_EVIDENCE', reasons: ['no_baseline'] } });
  expect(readFileSync(join(root, 'gate.md'), 'utf8')).toMatch(/without validating.*No baseline was given/);
});

test('a mistake in the rules is found before anything runs', async () => {
  const root = project([{ metric: 'check', check: 'cap', at_least: 0.7 }]);
  expect(await sparring(root, 'run', '--gate')).toMatchObject({ code: 2, stderr: expect.stringContaining('"cap"') });
  expect(existsSync(join(root, '.sparring'))).toBe(false);
});
