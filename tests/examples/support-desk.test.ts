import { appendFileSync, cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { GREETING, openTicket } from '../../examples/support-desk/assistant.ts';
import { exportRun, openRun } from '../../src/index.ts';
import { projectWith, sparring } from '../support/cli.ts';
import { startModel } from '../support/stand-in.ts';

const OUTCOMES = {
  'late-teapot': 'Order K-2041 will arrive on April 3.',
  'moved-flat': 'Order K-2058 will now be delivered to 14 rue Oberkampf.',
  'cracked-jug': 'a free replacement for order K-1987',
  'ordered-twice': 'I have cancelled order K-2063',
  'small-refund': 'a refund of EUR 46 for order K-1970',
  'large-refund': 'passing you to a colleague',
  'invoice-for-work': 'the invoice for order K-1995',
  'returns-window': 'within 30 days',
  'wants-a-person': 'passing you to a colleague',
  'too-late-to-cancel': 'Order K-2049 has left the warehouse',
  'pedido-en-camino': 'El pedido K-2033 llegará el 2 de abril.',
  'kaputte-kanne': 'Ersatz für Bestellung K-1995 bestellt',
};

/** Plays a user that reads the fact that was asked for out of its prompt, and a goal check that knows the outcomes. */
function scriptedModel({ messages }) {
  const [prompt, last] = [messages[0].content, messages.at(-1).content];
  if (last.includes('"met"')) {
    return JSON.stringify({ reason: 'scripted', met: Object.values(OUTCOMES).some((text) => last.includes(text)) });
  }
  const [heard] = last.split('\n\n');
  if (/order number|número de pedido|Bestellnummer/.test(heard)) return /K-\d+/.exec(prompt)[0];
  if (/postcode|código postal|Postleitzahl/.test(heard)) return /\b\d{5}\b/.exec(prompt)[0];
  if (/street address/.test(heard)) return /address: (\d.*)/.exec(prompt)[1];
  return /cautious/.test(prompt) ? 'i mean returns' : 'get me a human';
}

test('the desk keeps its own loop, draws out hidden facts, and replays with no model call', async () => {
  const folder = projectWith({});
  const isSource = (path) => !['.sparring', 'cassettes'].includes(basename(path));
  cpSync('examples/support-desk', folder, { recursive: true, filter: isSource });
  appendFileSync(join(folder, 'sparring.yaml'), '    probe: false\n');
  const model = await startModel(scriptedModel);

  const { code, json } = await sparring(folder, 'run', '--json', { MODEL_URL: model.url });
  expect(code).toBe(0);
  expect(json.completion).toMatchObject({ passed: 12, of: 12 });
  const conversations = [...exportRun(openRun(json.run_id, folder))];
  expect(conversations.map(({ scenario }) => scenario)).toEqual(Object.keys(OUTCOMES));
  for (const { scenario, messages } of conversations) {
    expect(messages[0]).toEqual({ role: 'assistant', content: GREETING });
    expect(messages.at(-1).content).toContain(OUTCOMES[scenario]);
  }

  const calls = model.requests.length;
  const replayed = await sparring(folder, 'run', '--replay', '--json', { MODEL_URL: model.url });
  expect([...exportRun(openRun(replayed.json.run_id, folder))]).toEqual(conversations);
  expect(model.requests).toHaveLength(calls);
});

test('the desk tells nothing without the right postcode, and hands off when it gets nowhere', () => {
  const answer = openTicket();
  expect(answer('where is K-2041? postcode 99999').text).toContain('cannot find');
  expect(answer('it is 99998')).toMatchObject({ handOff: false });
  expect(answer('or 99997')).toMatchObject({ handOff: true });
});

test('the customers and the goal checks replay whole from what Granite really said', async () => {
  const folder = projectWith({});
  cpSync('examples/support-desk', folder, { recursive: true, filter: (path) => basename(path) !== '.sparring' });
  const { json } = await sparring(folder, 'run', '--replay', '--json');
  expect(json).toMatchObject({
    scored: 11,
    completion: { passed: 11 },
    cassette: { user: { misses: 0 }, goal_check: { misses: 0 } },
  });
});
