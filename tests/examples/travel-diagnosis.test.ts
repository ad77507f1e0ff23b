import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { projectWith, sparring } from '../support/cli.ts';

function travel() {
  const folder = projectWith({});
  cpSync('examples/travel', folder, { recursive: true, filter: (path) => !path.includes('.sparring') });
  return folder;
}

/** The turns at which a check was first broken, with how often. */
function breaches({ json }, check) {
  const { by_turn } = json.per_turn.adherence.find((adherence) => adherence.check === check);
  return Object.fromEntries(by_turn.filter(({ broken }) => broken > 0).map(({ turn, broken }) => [turn, broken]));
}

it('shows where the forgetful agent loses the fare cap, and forks from there', async () => {
  const folder = travel();
  const careful = await sparring(folder, 'run', '--json');
  const forgetful = await sparring(folder, 'run', '--system', 'forgetful', '--json');
  // The cap is stated at turn 2 and the memory holds three turns, so offers pass it at turn 5, and bookings at 6.
  for (const [check, turn] of [
    ['offers-within-cap', 5],
    ['fare-cap', 6],
  ]) {
    expect(Object.keys(breaches(forgetful, check))[0]).toBe(String(turn));
    expect(breaches(forgetful, check)[turn]).toBeGreaterThanOrEqual(12);
    expect(breaches(careful, check)[turn] ?? 0).toBeLessThanOrEqual(2);
  }
  expect((await sparring(folder, 'show', '--turns')).stdout).toContain('Adherence to fare-cap (stated at turn 2)');

  const fork = (...args) => sparring(folder, 'fork', 'latest', 'oslo-fare-cap', '--system', 'travel-desk', ...args);
  expect((await fork('--search')).stdout).toContain('After turn 5 it could no longer be saved.');
  const { json } = await fork('--turn', '5', '--json');
  expect(json.completion).toMatchObject({ passed: 8, of: 8 });
  expect((await sparring(folder, 'show', json.run_id)).stdout).toContain('8 of 8 passed');

  const rerun = await sparring(folder, 'run', '--failed', '--max-calls', '30', '--json');
  expect(rerun).toMatchObject({
    code: 3,
    json: { system: 'forgetful', planned: 40 - forgetful.json.completion.passed },
  });
});

it('catches a renamed tool, although the last run called it', async () => {
  const folder = travel();
  await sparring(folder, 'run');
  expect(await sparring(folder, 'scenarios', 'lint', '--strict')).toMatchObject({ code: 0 });
  const tools = join(folder, 'tools.ts');
  writeFileSync(tools, readFileSync(tools, 'utf8').replaceAll('book_hotel', 'book_hotels'));
  const { code, stdout } = await sparring(folder, 'scenarios', 'lint');
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /\.yaml:\d+: error: drops-the-hotel, goal.book_hotel: There is no tool "book_hotel"\. Did you mean "book_hotels"\?/,
  );
});
