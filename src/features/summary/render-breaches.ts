import { counted, shorten } from '../../util/text.ts';
import type { Breach } from '../metrics/breaches.ts';

export function breachText({ scenario, conversations, runId, replicate, reason = 'broken' }: Breach): string {
  const times = conversations > 1 ? ` (${counted(conversations, 'conversation')})` : '';
  return `${shorten(reason, 200)}${times}. See: sparring show ${runId} ${scenario} --replicate ${replicate}`;
}

export function breachRows(breaches: readonly Breach[]): string[][] {
  return breaches.map((breach) => [shorten(breach.check, 50), breach.scenario, breachText(breach)]);
}
