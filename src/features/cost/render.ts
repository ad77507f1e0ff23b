import { duration } from '../../format/numbers.ts';
import { lines, paint, table } from '../../format/terminal.ts';
import { counted, grouped } from '../../util/text.ts';
import type { Cost, RoleCost, Spending } from './cost.ts';

/** Quicker answers than this, in a run that called no model, are not worth a line. */
const NOTICEABLE_MS = 250;

/** With no symbol, because prices are in whatever currency the project uses. */
export function moneyText(money: number | null, significant = 2): string {
  if (money === null) return 'unknown';
  const digits =
    money > 0 && money < 1
      ? { maximumSignificantDigits: significant }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return money.toLocaleString('en', digits);
}

export function roleText({ role, model }: Pick<RoleCost, 'role' | 'model'>): string {
  return `${role.replace('_', ' ')}${model ? ` (${model})` : ''}`;
}

export function renderCost({ roles, total, saved, latency }: Cost, heading = 'Cost'): string {
  const row = (name: string, { calls, inputTokens, outputTokens, money }: Spending): string[] => [
    name,
    counted(calls, 'call'),
    `${counted(inputTokens, 'token')} in, ${grouped(outputTokens)} out`,
    `cost ${moneyText(money)}`,
  ];
  const rows = [
    ...roles.map((cost) => row(roleText(cost), cost)),
    ...(roles.length > 1 ? [row('total', total)] : []),
    ...(saved.calls > 0 ? [row('saved by cassettes', saved)] : []),
  ];
  const isAgentSilent = roles.length > 0 && !roles.some(({ role }) => role === 'agent');
  const answered = latency && (roles.length > 0 || latency.p95Ms >= NOTICEABLE_MS) ? `  ${latencyText(latency)}` : '';
  const body = lines(table(rows, '  '), isAgentSilent && paint('dim', '  The agent reports no usage.'), answered);
  return body && lines(paint('bold', heading), body);
}

export function latencyText({ medianMs, p95Ms, maxMs }: NonNullable<Cost['latency']>): string {
  return `The agent answered in ${duration(medianMs)} (median), 95% within ${duration(p95Ms)}, at worst ${duration(maxMs)}.`;
}
