import type { Checker } from 'sparring';
import type { Step } from './problems.ts';
import { canSendMms, hasData, speed } from './tools/network.ts';
import { findLine, type State } from './tools/state.ts';

const ASSERTIONS: Record<string, (state: State, args: NonNullable<Step['arguments']>) => boolean> = {
  assert_service_status: ({ phone }, { expected_status }) => phone.has_service === (expected_status === 'connected'),
  assert_mobile_data_status: (state, { expected_status }) => hasData(state) === expected_status,
  assert_internet_speed: (state, { expected_desc }) => speed(state) === expected_desc,
  assert_can_send_mms: (state, { expected_status }) => canSendMms(state) === expected_status,
  assert_data_refueling_amount: (state, { line_id, expected_amount }) =>
    findLine(state, String(line_id)).data_refueling_gb === expected_amount,
  assert_no_overdue_bill: ({ bills }, { overdue_bill_id }) =>
    bills.every(({ bill_id, status }) => bill_id !== overdue_bill_id || status === 'Paid'),
};

/** The phone and the account end as the task wants them, whoever made the changes. */
export const final_state: Checker = ({ state, settings }) => {
  const unmet = (settings.assertions as Step[]).filter(({ func_name, arguments: args = {} }) => {
    const holds = ASSERTIONS[func_name];
    if (!holds) throw new Error(`This example has no assertion ${func_name}. Add it to checks.ts.`);
    return !holds(state, args);
  });
  return unmet.length === 0 || { outcome: 'fail', reason: `not met: ${unmet.map((one) => one.func_name).join(', ')}` };
};
