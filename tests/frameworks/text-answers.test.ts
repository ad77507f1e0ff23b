import { expect, test } from 'vitest';
import { play as playPlain, saying } from '../agent/support.ts';
import { play } from './agents.ts';
import { describeCalls, startModel } from './support.ts';

const OWN = '(await plain.generate({ messages })).text';
const scenario = saying(['book OSL'], { goal: { book: { to: 'OSL' }, '*': [] } });
const playLead = (code) => play('AI SDK', 'lead', scenario, { code, tools: 'tools.mjs' });

test.each([
  ['only text', OWN, ['1 book(OSL): ok']],
  [
    'text, after a call through Sparring',
    `await tools.search({ to: 'LIS' }) && ${OWN}`,
    ['1 search(LIS): ok', '1 book(OSL): ok'],
  ],
  [
    'a report of that call',
    `({ text: ${OWN}, toolCalls: [{ name: 'book', args: { to: 'OSL' } }] })`,
    ['1 book(OSL): ok'],
  ],
  [
    'a report of another',
    `({ text: ${OWN}, toolCalls: [{ name: 'note', readOnly: true }] })`,
    ['1 book(OSL): ok', '1 note(): ok'],
  ],
])(
  "a framework's own call is recorded once in a project with tools, when the function returns %s",
  async (_, answer, made) => {
    await startModel();
    const { calls } = await playLead(`export const lead = async ({ messages, tools }) => ${answer};`);
    expect(describeCalls(calls)).toEqual(made);
  },
);

test.each(['book', 'reserve'])(
  'a tool named %s that passes its call on to Sparring is no second write',
  async (name) => {
    await startModel(({ results }) => (results[0] ? 'Done.' : { call: name, args: { to: 'OSL' } }));
    const { result, calls } = await playLead(`export const lead = async ({ messages, tools }) => {
    const own = { ${name}: tool({ inputSchema: schema, execute: (args) => tools.book(args) }) };
    return (await new ToolLoopAgent({ model: plain.settings.model, tools: own }).generate({ messages })).text;
  };`);
    expect([describeCalls(calls.filter(({ read_only }) => !read_only)), result.verdict.passed]).toEqual([
      ['1 book(OSL): ok'],
      true,
    ]);
  },
);

test('a tool that changes a value before it passes its call on is still one write', async () => {
  await startModel(({ results }) => (results[0] ? 'Done.' : { call: 'book', args: { to: 'Oslo' } }));
  const { result, calls } = await playLead(`export const lead = async ({ messages, tools }) => {
    const own = { book: tool({ inputSchema: schema, execute: () => tools.book({ to: 'OSL' }) }) };
    return new ToolLoopAgent({ model: plain.settings.model, tools: own }).generate({ messages });
  };`);
  expect([describeCalls(calls), result.verdict.passed]).toEqual([['1 book(OSL): ok'], true]);
});

function playImporting(name) {
  const files = {
    'agent.mjs': `import '${name}'; export default () => 'Hello.';`,
    [`node_modules/${name}/package.json`]: { name, version: '0.0.0', type: 'module', main: 'index.js' },
    [`node_modules/${name}/index.js`]: 'export const run = () => {};',
  };
  return playPlain({ agent: './agent.mjs' }, undefined, { files });
}

test('a framework that cannot be watched is refused', async () => {
  await expect(playImporting('@openai/agents')).rejects.toThrow('Update @openai/agents');
});

test('a framework whose core is not beside the agent is warned of', async () => {
  const { warnings } = await playImporting('langchain');
  expect(warnings).toContainEqual(expect.stringContaining('langchain makes cannot be watched'));
});
