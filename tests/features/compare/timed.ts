import { runSuite } from '../../../src/index.ts';
import { sleep } from '../../support/clock.ts';
import { bench, scenario } from '../../support/engine.ts';

const PRICES = { small: { input: 1, output: 2 }, large: { input: 4.7, output: 9.4 } };

/** Two answers a conversation. The second books, after a search if `searches`. Use it with the virtual clock. */
export async function agent({ messages, tools, context: { n }, options }) {
  const { ms = 100, fails = 0, tokens = 1000, searches, silent } = options;
  await sleep(ms + (n % 5) * (ms / 100));
  const usage = silent === true || silent === n ? undefined : { inputTokens: tokens + n, outputTokens: 100 };
  if (messages.length === 1) return { text: 'Where to?', usage };
  if (searches) await tools.search({ n });
  if (n >= fails) await tools.book({ to: 'OSL' });
  return { text: 'Done.', usage };
}

const TOOLS = `export default {
  book: { apply: () => ({ booked: true }) },
  search: { readOnly: true, call: () => new Promise((done) => setTimeout(() => done({ fares: 1 }), 2000)) },
};`;

/** `run(options, changes)` runs the agent with those options, on the model `options.model`. */
export function desk(size = 12, { settings, files, ...initial } = {}) {
  const { load, folder } = bench({
    scenarios: Array.from({ length: size }, (_, n) =>
      scenario({ id: `s${n}`, context: { n }, tags: n < 8 ? ['refunds'] : [] }),
    ),
    user: { provider: 'rules', max_turns: 2, rules: [{ when: '.', say: 'go on' }] },
    files: { 'tools.mjs': TOOLS, ...files },
    ...initial,
  });
  const project = ({ model = 'small', name = model, ...options } = {}, { system, prices = PRICES } = {}) =>
    load({ system: { name, model_name: model, options, ...system }, settings: { prices, ...settings } });
  const run = async (options, { system, prices, ...given } = {}) =>
    runSuite(await project(options, { system, prices }), { agent, ...given });
  return { folder, project, run };
}
