import type { Cause } from '../../features/metrics/index.ts';
import { describeCause } from '../../features/summary/index.ts';
import { capitalize } from '../../util/text.ts';

const TIME = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' });

/** `goal_reached` as "Goal reached". */
export function titleCase(code: string): string {
  return capitalize(code.replaceAll('_', ' ').toLowerCase());
}

/** The page cannot use the terminal's `lines`, whose module reads `process`. */
export function joinLines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}

export function timeText(instant: string): string {
  return TIME.format(new Date(instant));
}

/** The part of an id that tells runs apart, which commands also accept. */
export function shortId(id: string): string {
  return id.replace(/^(\d{8}-\d{6}-\d{3})-.*/, '$1');
}

/** Takes a `causeKey`. */
export function causeText(key: string): string {
  const [cause, name = ''] = key.split(/:(.*)/s);
  return cause === 'ending' ? endingText(name) : capitalize(describeCause({ cause, name } as Cause));
}

export function endingText(ending: string): string {
  return `Ended: ${ending.replaceAll('_', ' ')}`;
}

export function criterionText(criterion: string): string {
  const names = new Map([
    ['simulated_user_realistic', 'Realism of the simulated user'],
    ['passed', 'The overall verdict'],
    ['goal', 'The goal'],
  ]);
  return names.get(criterion) ?? criterion;
}
