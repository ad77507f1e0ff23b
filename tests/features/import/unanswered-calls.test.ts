import { expect, test } from 'vitest';
import { score } from '../../../src/check/score.ts';
import { exportRun } from '../../../src/index.ts';
import { calling, projectOf, saying } from '../../agent/support.ts';
import { agent, importLog, user } from './support.ts';

const asks = (name) => ({ role: 'assistant', ...calling(name, {}) });
const gets = (name) => ({ role: 'tool', tool_call_id: `id-${name}`, content: '{"ok":true}' });
const chatOf = (...steps) => ({ messages: [user('Refund me'), ...steps, agent('Done.')] });
const actions = ['verify', 'refund'].map((name) => ({ event: 'action', name }));
const tracker = {
  sender_id: 'a',
  events: [{ event: 'user', text: 'Refund me' }, ...actions, { event: 'bot', text: 'Done.' }],
};

test.each([
  ['both have results', chatOf(asks('verify'), gets('verify'), asks('refund'), gets('refund')), ['pass', 'pass']],
  ['the check has none', chatOf(asks('verify'), asks('refund'), gets('refund')), ['pass', 'undecided']],
  ['neither has one', chatOf(asks('verify'), asks('refund')), ['undecided', 'undecided']],
  ['the format has no results', tracker, ['pass', 'pass']],
])('a logged call counts only if it is known to have run, also after an export: %s', async (_, log, outcomes) => {
  const constraints = [{ checker: { name: 'only_after', tool: 'refund', after: 'verify' } }];
  const { suite, rules } = await projectOf({}, saying(['Refund me'], { goal: { refund: {} }, constraints }));
  const imported = await importLog(JSON.stringify(log));
  const again = await importLog(JSON.stringify(...exportRun(imported.run)));
  for (const { records } of [imported, again]) {
    const { goal, checks } = score({ ...records[0], scenario: suite.entries[0].scenario }, rules);
    expect([goal.outcome, checks[0].outcome]).toEqual(outcomes);
  }
});
