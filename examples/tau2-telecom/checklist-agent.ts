import type { Agent } from 'sparring';

const STEPS: [sign: RegExp, request: string][] = [
  [/shows airplane mode/, 'Please turn airplane mode off.'],
  [/no signal/, 'Please take the SIM out and put it back.'],
  [/mobile data off/, 'Please turn mobile data on.'],
  [/, data saver/, 'Please turn data saver off.'],
  [/, VPN/, 'Please disconnect the VPN.'],
];

/** Needs no model. It knows the phone only from what the customer reads out. */
const checklistAgent: Agent = ({ message }) => {
  const bar = /status bar shows.*/.exec(message)?.[0];
  if (!bar) return 'Please look at the status bar.';
  return STEPS.find(([sign]) => sign.test(bar))?.[1] ?? { text: 'All is as it should be. Goodbye.', end: true };
};

export default checklistAgent;
