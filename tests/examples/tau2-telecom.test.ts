import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sparring } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { exampleProject, replay } from './tau2-support.ts';

test('the checklist agent talks the offline user through every task', async () => {
  const { json } = await sparring(
    exampleProject('tau2-telecom'),
    'run',
    '--system',
    'checklist',
    '--user',
    'offline',
    '--json',
  );
  expect(json.completion).toMatchObject({ passed: 4, of: 4 });
});

test('a suspended line has service only once the user has paid, the agent has resumed it and the user has restarted', async () => {
  const ids = { customer_id: 'C1001', line_id: 'L1002', bill_id: 'B7' };
  const task = {
    id: 'overdue',
    user_scenario: { instructions: { reason_for_call: 'No signal.' } },
    initial_state: {
      initialization_actions: [{ func_name: 'suspend_line_for_overdue_bill', arguments: { new_bill_id: 'B7' } }],
    },
    evaluation_criteria: {
      env_assertions: [
        { func_name: 'assert_service_status', arguments: { expected_status: 'connected' } },
        { func_name: 'assert_no_overdue_bill', arguments: { overdue_bill_id: 'B7' } },
      ],
    },
  };
  const steps = [
    ['assistant', 'send_payment_request'],
    ['user', 'make_payment'],
    ['assistant', 'resume_line'],
    ['user', 'reboot_device'],
  ];
  const without = (skipped) => ({
    task_id: 'overdue',
    messages: [
      { role: 'user', content: 'Hello' },
      ...steps.flatMap(([role, name]) => [
        { role, tool_calls: name === skipped ? [] : [{ name, arguments: role === 'user' ? {} : ids }] },
        { role, content: 'Next.' },
      ]),
    ],
  });
  const simulations = [undefined, ...steps.map(([, name]) => name)].map(without);
  const run = await replay(
    '',
    join(folderWith({ 'r.json': { tasks: [task], simulations } }), 'r.json'),
    'tau2-telecom',
  );
  expect(run.results().map(({ verdict }) => verdict.passed)).toEqual([true, false, false, false, false]);
});
