import { expect, test } from 'vitest';
import * as agent from '../../src/agent.ts';
import * as library from '../../src/index.ts';
import * as vitest from '../../src/vitest.ts';

test.each(Object.entries({ sparring: library, 'sparring/agent': agent, 'sparring/vitest': vitest }))(
  'what %s exports',
  (_, entry) => expect(Object.keys(entry).sort()).toMatchSnapshot(),
);
