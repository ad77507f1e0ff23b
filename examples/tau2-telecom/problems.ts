import { searchForNetwork } from './tools/network.ts';
import { findLine, healthyState, type State } from './tools/state.ts';

/** A step of a task's setup, or one of its assertions, under the benchmark's name for it. */
export interface Step {
  func_name: string;
  arguments?: Record<string, string | number | boolean>;
}

type Args = NonNullable<Step['arguments']>;

const onPhone =
  (settings: Partial<State['phone']>) =>
  ({ phone }: State): unknown =>
    Object.assign(phone, settings);
const onLine = (state: State, { line_id }: Args, fields: object): unknown =>
  Object.assign(findLine(state, line_id as string | undefined), fields);

const SETUP: Record<string, (state: State, args: Args) => unknown> = {
  set_user_info: () => {},
  simulate_network_search: () => {},
  set_user_location: (state, { abroad }) => onPhone({ abroad: Boolean(abroad) })(state),
  turn_airplane_mode_on: onPhone({ airplane_mode: true }),
  turn_data_off: onPhone({ mobile_data: false }),
  turn_data_saver_mode_on: onPhone({ data_saver: true }),
  turn_roaming_on: onPhone({ data_roaming: true }),
  turn_roaming_off: onPhone({ data_roaming: false }),
  unseat_sim_card: onPhone({ sim_seated: false }),
  lock_sim_card: onPhone({ sim: 'locked' }),
  break_vpn: onPhone({ slow_vpn: true }),
  set_wifi_calling: (state, { enabled }) => onPhone({ wifi_calling: Boolean(enabled) })(state),
  set_network_mode_preference: (state, { mode }) => onPhone({ network_mode: String(mode) })(state),
  break_apn_settings: ({ phone }) => Object.assign(phone.apn, { is_valid: false }),
  break_apn_mms_setting: ({ phone }) => Object.assign(phone.apn, { has_mms_url: false }),
  remove_app_permission({ phone: { permissions } }, { app_name, permission }) {
    permissions[String(app_name)] = permissions[String(app_name)]?.filter((one) => one !== permission) ?? [];
  },
  enable_roaming: (state, args) => onLine(state, args, { roaming_enabled: true }),
  disable_roaming: (state, args) => onLine(state, args, { roaming_enabled: false }),
  set_data_usage: (state, args) => onLine(state, args, { data_used_gb: args.data_used_gb }),
  suspend_line_for_overdue_bill(state, args) {
    onLine(state, args, { status: 'Suspended', ...(args.contract_ended && { contract_end_date: '2025-01-31' }) });
    state.bills.push({ bill_id: String(args.new_bill_id), total_due: 65, due_date: '2025-01-15', status: 'Overdue' });
  },
};

/** The state in which the customer finds the phone. */
export function stateAfter(steps: Step[]): State {
  const state = healthyState();
  for (const { func_name, arguments: args = {} } of steps) {
    const setUp = SETUP[func_name];
    if (!setUp) throw new Error(`This example has no setup step ${func_name}. Add it to problems.ts.`);
    setUp(state, args);
  }
  searchForNetwork(state);
  return state;
}
