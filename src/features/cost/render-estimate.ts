import { lines, paint, paragraphs, table } from '../../format/terminal.ts';
import { ASSUMED_CALL } from '../../run/budget/reservations.ts';
import { counted, grouped } from '../../util/text.ts';
import type { Estimate, RoleEstimate } from './estimate.ts';
import { moneyText, roleText } from './render.ts';

export function renderEstimate(estimate: Estimate): string {
  const { system, scenarios, conversations, turns, roles, basedOn } = estimate;
  const row = (name: string, { calls, money }: Pick<RoleEstimate, 'calls' | 'money'>, replayed = 0): string[] => [
    name,
    grouped(calls.expected),
    grouped(calls.most),
    moneyText(money.expected),
    moneyText(money.most),
    paint('dim', replayed > 0 ? `${grouped(replayed)} more from cassettes` : ''),
  ];
  const rows = [
    ['', 'Calls', 'At the limit', 'Cost', 'At the limit'].map((title) => paint('dim', title)),
    ...roles.map((role) => row(roleText(role), role, role.replayed)),
    row('total', estimate),
  ];
  const about = turns.expected < turns.most ? `about ${grouped(turns.expected)} and ` : '';
  const guessed = roles.filter(({ tokensAssumed, money }) => tokensAssumed && money.most);
  const notes = [
    basedOn
      ? `Calls and cost are for an agent that answers as in run ${basedOn}.`
      : 'No run shows yet how long conversations last, so those with no cassette are counted to their limit.',
    'At the limit, every conversation runs to max_turns and no recording fits. Retries come on top.',
    roles.some(({ role, tokensAssumed }) => role === 'agent' && tokensAssumed) &&
      'The agent has reported no usage, so each answer counts as one call.',
    guessed.length > 0 &&
      `Not measured yet, and taken as ${ASSUMED_CALL.input_tokens} tokens in and ${ASSUMED_CALL.output_tokens} out a call: ${guessed.map(roleText).join(', ')}.`,
  ];
  return paragraphs(
    lines(
      `${paint('bold', `${counted(conversations, 'conversation')} of ${counted(scenarios, 'scenario')}`)} with ${system}: ${about}at most ${counted(turns.most, 'turn')}.`,
      paint('dim', 'This is a dry run: nothing was called or stored.'),
    ),
    table(rows, '  '),
    paint('dim', lines(...notes)),
  );
}
