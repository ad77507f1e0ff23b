import { carrierTools } from './tools/carrier.ts';
import { phoneTools } from './tools/phone.ts';
import { healthyState } from './tools/state.ts';

export const state = healthyState();

export default { ...carrierTools, ...phoneTools };
