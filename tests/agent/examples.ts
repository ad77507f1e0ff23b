import { parse } from 'yaml';
import { projectWith, sparring } from '../support/cli.ts';
import { startServer } from '../support/stand-in.ts';
import { saying, serveExamples, TOOLS } from './support.ts';

/** Runs one booking with the settings that a page of the manual shows, beside the files among its blocks. */
export async function runExample(example, blocks) {
  const { origin } = await startServer(serveExamples);
  const { system, ...settings } = parse(example.replace(/http:\/\/localhost:\d+/, origin));
  const isBlind = system.http && !system.http.mcp && !system.http.tool_calls;
  const goal = isBlind ? { checker: { name: 'must_state', details: 'Booked' } } : { book: { to: 'OSL' } };
  const folder = projectWith({
    ...Object.fromEntries(blocks.filter(({ file }) => file).map(({ file, content }) => [file, content])),
    'tools.mjs': TOOLS,
    'scenarios.json': saying(['OSL'], { goal, context: { customer: 'c1' } }),
    'sparring.yaml': {
      ...settings,
      scenarios: 'scenarios.json',
      tools: 'tools.mjs',
      system: { ...system, simulated_user: { provider: 'rules' } },
    },
  });
  return sparring(folder, 'run', '--json', { DESK_TOKEN: 'token-for-tests' });
}
