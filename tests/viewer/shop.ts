// A project with one of everything that the viewer shows.
import { readRules, storePolicy } from '../../src/features/policy/index.ts';
import { listRuns } from '../../src/index.ts';
import { sparring } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/folders.ts';

export const POLICY = `# Refunds
You must refund an order that is broken.
Never refund an order twice.
You must not offer a voucher in place of money.
`;

const TOOLS = `export const state = { online: false };
export default {
  refund: { apply: () => ({ refunded: true }) },
  restart: { apply(state) { state.online = true; return 'the light is green'; } },
};`;

const AGENT = `export default async ({ message, tools, context, options }) => {
  const usage = { input_tokens: options.tokens + 10 * (context.order ?? 0), output_tokens: 50 };
  const say = (text, rest) => ({ text, usage, ...rest });
  if (/internet/.test(message)) return say('Please restart the router.');
  if (/green/.test(message)) return say('Good, you are online.');
  if (/menu/.test(message))
    return say('Pick **one**:', {
      cards: [{ title: 'Oak table', text: 'Delivered on Monday', buttons: [{ text: 'Track', url: 'https://shop.test/t' }] }],
      buttons: [{ text: 'Refund', value: '/refund' }, 'Exchange'],
    });
  if (/news/.test(message) || context.order < options.refuses) return say('I cannot help with that.');
  return tools.refund({}).then(() => say('It is refunded.'), () => say('Sorry, the system is down.'));
};`;

const SETTINGS = {
  scenarios: 'scenarios',
  tools: './tools.mjs',
  now: '2026-04-01T09:00:00Z',
  prices: { one: { input: 1, output: 4 } },
  system: {
    name: 'small',
    agent: './agent.mjs',
    model_name: 'one',
    options: { tokens: 1000, refuses: 9 },
    versions: { medium: { options: { tokens: 3000, refuses: 0 } }, large: { options: { tokens: 9000, refuses: 2 } } },
    simulated_user: { provider: 'rules', max_turns: 2 },
  },
};

function scenariosFor([broken, twice]) {
  const refund = (id, fields) => ({ id, persona: 'A customer.', goal: { refund: {} }, ...fields });
  return [
    ...Array.from({ length: 12 }, (_, order) =>
      refund(`order-${order}`, { context: { order }, tags: [order < 8 ? broken.id : twice.id] }),
    ),
    refund('menu', { opening_utterance: 'the menu, please', interruptions: [{ at_turn: 2, utterance: 'Refund' }] }),
    refund('outage', { max_turns: 1, faults: [{ tool: 'refund', on_call: 1, error: 'Service unavailable' }] }),
    refund('return', { visits: [{ after: '1 day', opening_utterance: 'any news?', max_turns: 1 }] }),
    refund('router', {
      intent: 'My internet is down.',
      goal: { state: { online: true } },
      user_tools: ['restart'],
      rules: [{ when: 'restart the router', call: 'restart', say: 'done, {result}' }],
    }),
  ];
}

/** The runs are those of `systems`, in that order. */
export async function shop(systems = ['large']) {
  const root = folderWith({ 'sparring.yaml': SETTINGS, 'policy.md': POLICY, 'tools.mjs': TOOLS, 'agent.mjs': AGENT });
  const rules = readRules(['policy.md'], root);
  writeFiles(root, { 'scenarios/all.json': scenariosFor(rules) });
  storePolicy(root, { policyFiles: ['policy.md'], rules, assumed: [] }, []);
  const command = systems.length > 1 ? ['compare', '--systems'] : ['run', '--system'];
  const { stderr } = await sparring(root, ...command, ...systems);
  const runs = [...listRuns(root)].sort((a, b) => a.id.localeCompare(b.id));
  if (runs.length < systems.length) throw new Error(stderr);
  return { root, rules, runs };
}
