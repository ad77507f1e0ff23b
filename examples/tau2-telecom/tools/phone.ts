import type { Tools } from 'sparring';
import { canSendMms, generation, searchForNetwork, speed } from './network.ts';
import { takes } from './parameters.ts';
import type { State } from './state.ts';

type Tool = Tools[string];
type Args = Record<string, string>;
type Switch = 'airplane_mode' | 'mobile_data' | 'data_roaming' | 'data_saver' | 'wifi_calling';

const APP = ['messaging', 'browser'];
const onOrOff = (isOn: boolean): string => (isOn ? 'on' : 'off');

function statusBar(state: State): string {
  const { airplane_mode, has_service, mobile_data, data_saver, slow_vpn } = state.phone;
  if (airplane_mode) return 'the status bar shows airplane mode';
  const icons = has_service ? [generation(state), `mobile data ${onOrOff(mobile_data)}`] : ['no signal'];
  return `the status bar shows ${[...icons, ...(data_saver ? ['data saver'] : []), ...(slow_vpn ? ['VPN'] : [])].join(', ')}`;
}

function simStatus({ phone }: State): string {
  return `the SIM is ${phone.sim_seated ? phone.sim : 'missing'}`;
}

function permissionsOf({ phone }: State, app = ''): string[] {
  const granted = Object.hasOwn(phone.permissions, app) && phone.permissions[app];
  if (!granted) throw new Error(`There is no app ${app}.`);
  return granted;
}

function look(description: string, see: (state: State, args: Args) => string, parameters?: Tool['parameters']): Tool {
  return { description, parameters, readOnly: true, apply: see };
}

function change(description: string, act: (state: State, args: Args) => string, parameters?: Tool['parameters']): Tool {
  return { description, parameters, apply: (state: State, args: Args) => `${act(state, args)}; ${statusBar(state)}` };
}

function toggle(name: Switch, { searches = true } = {}): Tool {
  const words = name.replace('_', ' ');
  return change(`Turn ${words} on or off.`, (state) => {
    state.phone[name] = !state.phone[name];
    if (searches) searchForNetwork(state);
    return `${words} is now ${onOrOff(state.phone[name])}`;
  });
}

const appPermissions = (state: State, { app_name }: Args): string =>
  `${app_name} may use: ${permissionsOf(state, app_name).join(', ')}`;
const awaited = ({ bills }: State) => bills.find(({ status }) => status === 'Awaiting Payment');

/** What the customer can see and do. The agent has none of these. */
export const phoneTools: Tools = {
  check_status_bar: look('Look at the icons at the top of the screen.', statusBar),
  check_network_status: look('Look at the network settings.', (state) => {
    const { airplane_mode, has_service, mobile_data, data_roaming } = state.phone;
    const switches = `mobile data ${onOrOff(mobile_data)}, data roaming ${onOrOff(data_roaming)}`;
    return `airplane mode ${onOrOff(airplane_mode)}, ${simStatus(state)}, ${has_service ? generation(state) : 'no signal'}, ${switches}`;
  }),
  check_network_mode_preference: look('See which network type is preferred.', ({ phone }) => phone.network_mode),
  check_sim_status: look('See whether the SIM is active, missing or locked.', simStatus),
  check_data_restriction_status: look(
    'See whether data saver is on.',
    ({ phone }) => `data saver is ${onOrOff(phone.data_saver)}`,
  ),
  check_apn_settings: look('Look at the APN settings.', ({ phone: { apn } }) => {
    return `the APN is ${apn.is_valid ? 'internet' : 'broken'}, and the MMSC URL is ${apn.has_mms_url ? 'set' : 'not set'}`;
  }),
  check_wifi_status: look('See whether Wi-Fi is on.', () => 'Wi-Fi is off'),
  check_wifi_calling_status: look(
    'See whether Wi-Fi calling is on.',
    ({ phone }) => `Wi-Fi calling is ${onOrOff(phone.wifi_calling)}`,
  ),
  check_vpn_status: look('See whether a VPN is connected.', ({ phone }) =>
    phone.slow_vpn ? 'a slow VPN is on' : 'the VPN is off',
  ),
  check_installed_apps: look('List the apps.', ({ phone }) => Object.keys(phone.permissions).join(', ')),
  check_app_status: look("Look at an app's details.", appPermissions, takes({ app_name: APP })),
  check_app_permissions: look("Look at an app's permissions.", appPermissions, takes({ app_name: APP })),
  run_speed_test: look('Test the speed of mobile data.', (state) => `the speed test says ${speed(state)}`),
  can_send_mms: look(
    'Try to send a picture message.',
    (state) => `the picture ${canSendMms(state) ? 'was sent' : 'was not sent'}`,
  ),
  check_payment_request: look('Look for a request to pay.', (state) => {
    const bill = awaited(state);
    return bill ? `there is a request for $${bill.total_due}, for bill ${bill.bill_id}` : 'there is no request';
  }),

  toggle_airplane_mode: toggle('airplane_mode'),
  toggle_data: toggle('mobile_data'),
  toggle_roaming: toggle('data_roaming'),
  toggle_data_saver_mode: toggle('data_saver', { searches: false }),
  toggle_wifi_calling: toggle('wifi_calling', { searches: false }),
  set_network_mode_preference: change(
    'Choose the preferred network type.',
    (state, { mode = '' }) => {
      state.phone.network_mode = mode;
      searchForNetwork(state);
      return `the preferred network is now ${mode}`;
    },
    takes({ mode: ['4g_5g_preferred', '4g_only', '3g_only', '2g_only'] }),
  ),
  reseat_sim_card: change('Take the SIM out and put it back.', (state) => {
    state.phone.sim_seated = true;
    searchForNetwork(state);
    return 'the SIM is back in';
  }),
  reset_apn_settings: change('Reset the APN settings.', ({ phone }) => {
    phone.apn.resets_at_restart = true;
    return 'the APN will be reset at the next restart';
  }),
  disconnect_vpn: change('Disconnect the VPN.', ({ phone }) => {
    phone.slow_vpn = false;
    return 'the VPN is off';
  }),
  grant_app_permission: change(
    'Give an app a permission.',
    (state, { app_name, permission = '' }) => {
      const granted = permissionsOf(state, app_name);
      if (!granted.includes(permission)) granted.push(permission);
      return `${app_name} may now use ${permission}`;
    },
    takes({ app_name: APP, permission: ['sms', 'storage', 'phone', 'network'] }),
  ),
  reboot_device: change('Restart the phone.', (state) => {
    const { phone } = state;
    if (phone.apn.resets_at_restart) phone.apn = { is_valid: true, has_mms_url: true, resets_at_restart: false };
    searchForNetwork(state);
    return 'the phone has restarted';
  }),
  make_payment: {
    description: 'Pay the bill that the carrier has sent a request for.',
    apply(state: State) {
      const bill = awaited(state);
      if (!bill) return 'there is no request to pay';
      bill.status = 'Paid';
      return `$${bill.total_due} is paid`;
    },
  },
};
