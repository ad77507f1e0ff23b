import { readFileSync } from 'node:fs';
import type { Step } from './problems.ts';
import { scenarioOf, type Task } from './tasks.ts';

function task(id: string, reason_for_call: string, problems: string[], wanted: Step): Task {
  return {
    id,
    user_scenario: { instructions: { reason_for_call } },
    initial_state: { initialization_actions: problems.map((func_name) => ({ func_name })) },
    evaluation_criteria: { env_assertions: [wanted] },
  };
}

const SERVICE = { func_name: 'assert_service_status', arguments: { expected_status: 'connected' } };
const SPEED = { func_name: 'assert_internet_speed', arguments: { expected_desc: 'excellent' } };

const OWN_TASKS = [
  task('airplane-mode', 'My phone has lost its signal.', ['turn_airplane_mode_on'], SERVICE),
  task('loose-sim', 'My phone has lost its signal.', ['turn_airplane_mode_on', 'unseat_sim_card'], SERVICE),
  task('slow-data', 'The internet on my phone is slow.', ['turn_data_saver_mode_on', 'break_vpn'], SPEED),
  task('data-off', 'Web pages will not load on my phone.', ['turn_data_off'], SPEED),
];

const path = process.env.TAU2_TASKS;
const tasks: Task[] = path ? JSON.parse(readFileSync(path, 'utf8')) : OWN_TASKS;

export default tasks.map(scenarioOf);
