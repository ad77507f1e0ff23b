import { defineProject } from '../../src/project/load.ts';
import { runSuite } from '../../src/run/execute.ts';
import { folderWith } from '../support/folders.ts';

export const TOOLS = `export const state = { booked: [] };
export default {
  search: { readOnly: true, description: 'Finds fares', call: ({ to }, { now }) => ({ to, fare: 120, on: now }) },
  book: {
    parameters: { type: 'object', properties: { to: { type: 'string' } }, required: ['to'] },
    apply(state, { to }) {
      if (to === 'nowhere') throw new Error('No such place.');
      state.booked.push(to);
      return { booking: state.booked.length };
    },
  },
};`;

/** A scenario whose user says these lines, and no more. */
export function saying(lines, more = {}) {
  const [opening_utterance, ...rest] = lines;
  const interruptions = rest.map((utterance, index) => ({ at_turn: index + 2, utterance }));
  const goal = { checker: 'never' };
  return { id: 'trip', persona: 'Secretive', goal, opening_utterance, interruptions, max_turns: lines.length, ...more };
}

export function projectOf(system, scenarios = saying(['hello']), { files = {}, ...settings } = {}) {
  const root = folderWith({
    'scenarios.json': scenarios,
    'tools.mjs': TOOLS,
    'checks.mjs': 'export const never = () => false;',
    ...files,
  });
  const simulated_user = { provider: 'rules', stall_after: 99 };
  return defineProject(
    {
      scenarios: 'scenarios.json',
      checks: 'checks.mjs',
      system: { simulated_user, late_wait_seconds: 1, ...system },
      ...settings,
    },
    root,
  );
}

/** Runs a system, and gives its first conversation in the forms that tests look at. */
export async function play(system, scenarios, { options, ...settings } = {}) {
  const project = await projectOf(system, scenarios, settings);
  const warnings = [];
  const run = await runSuite(project, { onWarning: (message) => warnings.push(message), ...options });
  return { ...outcomeOf(run), project, warnings };
}

export function outcomeOf(run) {
  const [result] = run.results();
  const record = run.conversation(result);
  const of = (wanted) => record.events.filter(({ type }) => type === wanted);
  return { run, result, record, answers: of('agent').map(({ text }) => text), calls: of('tool') };
}

export function json(response, body, status = 200, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function calling(name, args) {
  const text = typeof args === 'string' ? args : JSON.stringify(args);
  return { content: null, tool_calls: [{ id: `id-${name}`, type: 'function', function: { name, arguments: text } }] };
}

/** The agent behind the manual's examples over HTTP. */
export async function serveExamples(body, response, { url }) {
  const booking = { name: 'book', arguments: { to: 'OSL' } };
  if (url === '/threads') return json(response, { thread: { id: 't1' }, welcome: 'Hello.' });
  if (url === '/threads/t1') return json(response, { bubbles: [{ text: 'Booked.' }], actions: [booking] });
  if (url === '/v1/chat/completions') {
    const message = body.messages.at(-1).role === 'tool' ? { content: 'Booked.' } : calling('book', booking.arguments);
    return json(response, { choices: [{ message }] });
  }
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: booking };
  if (body.mcp_url) await fetch(body.mcp_url, { method: 'POST', body: JSON.stringify(call) });
  json(response, { reply: 'Booked.' });
}
