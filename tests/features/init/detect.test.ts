import { expect, test } from 'vitest';
import { findAgents } from '../../../src/features/init/detect.ts';
import { folderWith } from '../../support/folders.ts';

const agent = "new Agent({ name: 'desk' })";

test.each([
  [`export default ${agent};`, ['desk.ts']],
  [`export const desk = ${agent};`, ['desk.ts:desk']],
  [`const helper = ${agent};\nconst desk = ${agent};\nexport default desk;`, ['desk.ts']],
  [`export const desk = ${agent};\nexport default desk;`, ['desk.ts']],
  [`const desk: Agent = ${agent};\nexport { tools, desk as front };`, ['desk.ts:front']],
  ['const builder = new StateGraph(State)\nconst desk = builder.compile()\nexport default desk', ['desk.ts']],
  [`const desk = ${agent};\nexport default other;`, []],
])('finds the exported agent in %j', (code, expected) => {
  const root = folderWith({ 'desk.ts': `import { Agent } from '@openai/agents';\n${code}` });
  expect(findAgents(root).map(({ choices }) => choices.agent)).toEqual(expected);
});
