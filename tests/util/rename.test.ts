import { renameSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { rename } from '../../src/util/files.ts';

vi.mock('node:fs', async (original) => ({ ...(await original()), renameSync: vi.fn() }));

test.each([
  ['EPERM', 3],
  ['EBUSY', 3],
  ['ENOENT', 1],
])('a rename that fails with %s is tried %i times', (code, times) => {
  vi.mocked(renameSync)
    .mockReset()
    .mockImplementation(() => {
      throw Object.assign(new Error(code), { code, syscall: 'rename', errno: -1 });
    });
  expect(() => rename('a', 'b', [1, 1])).toThrow(code);
  expect(renameSync).toHaveBeenCalledTimes(times);
});
