import type { History } from '../history.ts';
import type { Ask, Truth } from '../question.ts';
import { isRegex } from './pattern.ts';
import { agentSaid, statementQuestion } from './questions.ts';
import { withDaysResolved } from './relative-days.ts';
import { isMeantAsName, isNameField, states } from './says.ts';
import { type Detail, statesPlainly } from './statement.ts';

/** Whether the agent stated a detail in these answers. The judge is asked about those in which it is not plain. */
export function statesDetail(
  answers: readonly { turn: number; text: string }[],
  detail: Detail,
  history: History,
  ask: Ask,
): Truth {
  const { value, field, mayBeName = isNameField(field) } = detail;
  if (typeof value === 'string' && isRegex(value)) return states(answers.map(({ text }) => text).join('\n'), value);
  const readings = answers.map(({ turn, text: written }) => {
    const text = withDaysResolved(written, [value], history.nowAt(turn));
    const plain = statesPlainly(text, detail);
    return { message: agentSaid(turn, text), plain: plain && mayBeName ? isMeantAsName(text, detail) : plain };
  });
  if (readings.some(({ plain }) => plain)) return true;
  const unclear = readings.flatMap(({ message, plain }) => (plain === undefined ? message : []));
  return unclear.length > 0 && ask(statementQuestion(value, field, unclear));
}
