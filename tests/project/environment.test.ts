import { expect, it, onTestFinished } from 'vitest';
import { loadEnvironment } from '../../src/project/environment.ts';
import { folderWith } from '../support/folders.ts';

it('reads a .env file with stray spaces as the clean one, and keeps those inside a value', () => {
  const names = [...'ABCDEF'].map((letter) => `STRAY_${letter}`);
  onTestFinished(() => {
    for (const name of names) delete process.env[name];
  });
  const text = 'STRAY_A=1\n  \nSTRAY_B=2\n  # note\nSTRAY_C= \nSTRAY_D=4\n\tSTRAY_E=5\nSTRAY_F="a\n  b"\n';
  loadEnvironment(folderWith({ '.env': text }));
  expect(names.map((name) => process.env[name])).toEqual(['1', '2', '', '4', '5', 'a\n  b']);
});
