import { existsSync, mkdirSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { whileLocked } from '../../../src/features/labels/lock.ts';
import { lock } from '../../../src/store/lock.ts';
import { folderWith } from '../../support/folders.ts';

function oldClaim(isHeld) {
  const root = folderWith();
  const claim = join(root, 'labels/.lock-other');
  mkdirSync(claim, { recursive: true });
  if (isHeld) lock(claim);
  utimesSync(claim, 1, 1);
  return { root, claim };
}

test('the claim of a writer that died is cleared, and none is left behind', () => {
  const { root } = oldClaim(false);
  expect(whileLocked(root, () => 'written')).toBe('written');
  expect(readdirSync(join(root, 'labels'))).toEqual([]);
});

test('a living writer keeps its claim however long it takes', () => {
  const { root, claim } = oldClaim(true);
  let now = Date.now();
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => (now += 5000));
  onTestFinished(() => clock.mockRestore());
  expect(() => whileLocked(root, () => 'written')).toThrow(/still writing/);
  expect(existsSync(claim)).toBe(true);
});
