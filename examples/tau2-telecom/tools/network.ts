import { findLine, planOf, type State } from './state.ts';

// What works on the phone follows from both sides: the customer's settings, and the carrier's line.

export function searchForNetwork(state: State): void {
  const { airplane_mode, sim, sim_seated, apn } = state.phone;
  const isLineActive = findLine(state).status === 'Active';
  state.phone.has_service = !airplane_mode && sim_seated && sim === 'active' && apn.is_valid && isLineActive;
}

export function hasData(state: State): boolean {
  const { has_service, mobile_data, abroad, data_roaming } = state.phone;
  const line = findLine(state);
  const hasAllowance = line.data_used_gb < planOf(state, line).data_limit_gb + line.data_refueling_gb;
  return has_service && mobile_data && hasAllowance && (!abroad || (data_roaming && line.roaming_enabled));
}

export function generation({ phone }: State): string {
  return { '2g_only': '2G', '3g_only': '3G', '4g_only': '4G' }[phone.network_mode] ?? '5G';
}

export function speed(state: State): 'no connection' | 'very poor' | 'poor' | 'good' | 'excellent' {
  if (!hasData(state)) return 'no connection';
  if (generation(state) === '2G') return 'very poor';
  if (state.phone.slow_vpn || generation(state) === '3G') return 'poor';
  return state.phone.data_saver || generation(state) === '4G' ? 'good' : 'excellent';
}

export function canSendMms(state: State): boolean {
  const { apn, wifi_calling, permissions } = state.phone;
  const isPermitted = ['sms', 'storage'].every((needed) => permissions.messaging?.includes(needed));
  return hasData(state) && generation(state) !== '2G' && apn.has_mms_url && !wifi_calling && isPermitted;
}
