import { defineProject, exportRun, reportOn, runSuite } from '../../src/index.ts';
import { folderWith, writeFiles } from './folders.ts';

export const RULES = { provider: 'rules', rules: [{ when: '.', say: 'go on' }] };

/** A mock knows only its own test's questions, so it is not probed. */
export const modelUser = (url, settings) => ({
  provider: 'openai_compatible',
  base_url: url,
  model: 'm',
  probe: false,
  ...settings,
});

export const scenario = (fields) => ({ id: 'trip', persona: 'A nurse.', goal: { book: { to: 'OSL' } }, ...fields });

/** Says something new every turn, so that it never stalls. */
export const chatty = ({ messages }) => `answer number${messages.length}`;

export const booking = (text = 'Booked.') => ({ text, toolCalls: [{ name: 'book', args: { to: 'OSL' }, result: {} }] });

export const turnOf = (messages) => messages.filter(({ role }) => role === 'user').length;

/** A project in a temporary folder. Each `run` may change what it was made with, and reads everything back. */
export function bench(initial = {}) {
  const folder = folderWith();
  async function load(changes = {}) {
    const { scenarios = [scenario()], user = RULES, files = {}, system, settings } = { ...initial, ...changes };
    writeFiles(folder, { 'scenarios.json': scenarios, ...files });
    const modules = ['tools', 'hooks', 'checks'].filter((name) => `${name}.mjs` in files);
    return defineProject(
      {
        scenarios: 'scenarios.json',
        ...Object.fromEntries(modules.map((name) => [name, `./${name}.mjs`])),
        system: { name: 'desk', simulated_user: user, ...system },
        ...settings,
      },
      folder,
    );
  }
  async function run(changes = {}) {
    const stored = await runSuite(await load(changes), { ...initial, ...changes, user: undefined, system: undefined });
    const records = stored.results().map((result) => stored.conversation(result));
    const said = records[0]?.events.filter(({ type }) => type === 'user').map(({ text }) => text);
    const [record, result] = [records[0], stored.results()[0]];
    return { stored, report: reportOn(stored), exported: [...exportRun(stored)], records, record, result, said };
  }
  return { folder, load, run };
}

export const play = (setup) => bench(setup).run();
