import { points } from '../../format/numbers.ts';

const MOMENT = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' });

/** `goal_reached` as "Goal reached". */
export function titled(code: string): string {
  return capital(code.replaceAll('_', ' ').toLowerCase());
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function whole(count: number): string {
  return count.toLocaleString('en');
}

export function moment(instant: string): string {
  return MOMENT.format(new Date(instant));
}

/** The part of an id that tells runs apart, which every command takes too. */
export function shortId(id: string): string {
  return id.replace(/^(\d{8}-\d{6}-\d{3})-.*/, '$1');
}

export function signedPoints(share: number, of: number): string {
  return points(share, of)
    .replace(/^(?=[\d.]*[1-9])/, '+')
    .replace('-', '−');
}

/** Takes a `causeKey`. */
export function causeText(key: string): string {
  const [cause, name = ''] = key.split(/:(.*)/s);
  if (cause === 'check') return `Broke ${name}`;
  return cause === 'goal' ? `Goal lacks ${name}` : `Ended: ${titled(name).toLowerCase()}`;
}

export function criterionText(criterion: string): string {
  const names = new Map([
    ['simulated_user_realistic', 'Realism of the simulated user'],
    ['passed', 'The overall verdict'],
    ['goal', 'The goal'],
  ]);
  return names.get(criterion) ?? criterion;
}
