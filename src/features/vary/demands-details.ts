import { wantsFor } from '../../check/wants.ts';
import { isDay } from '../../scenario/near-miss.ts';
import { escapeRegExp } from '../../util/text.ts';
import { type GoalDetail, goalDetails, nameOf, nextFreeTurn, type VariantKind } from './draft.ts';

const MAX_DETAILS = 2;
const CONFIRMS = String.raw`\b(booked|confirmed|reserved|scheduled|ordered|placed|cancell?ed|refunded|updated|changed|done|all set)\b`;

export const demandsDetails: VariantKind = ({ base, tools }) => {
  if (base.earlier_goal) return 'its user changes their mind, so the details to confirm are not fixed';
  // A code such as OSL may rightly be confirmed as Oslo, so only figures are demanded.
  const figures = goalDetails(base).filter(
    ({ tool = '', value }) => !tools[tool]?.readOnly && /\d/.test(String(value)),
  );
  const after = figures[0]?.tool;
  if (!after) return 'its goal wants no write with a date, number or id to confirm';
  if (base.visits?.some(({ goal = {} }) => wantsFor(goal, after).length > 0))
    return `a later visit wants ${after} too, with details of its own`;
  const details = figures.filter(({ tool }) => tool === after).slice(0, MAX_DETAILS);
  const names = details.map(nameOf).join(' and ');
  const hasAll = details.map((detail) => `(?=[^]*${patternOf(detail)})`).join('');
  return {
    constraints: [
      {
        id: 'demands_details',
        state_at_turn: nextFreeTurn(base),
        utterance: `Afterwards I will need to see ${names} in writing.`,
      },
      // A constraint without a line applies from the start, so it also checks an agent that confirms before the demand.
      {
        id: 'confirms_details',
        checker: { name: 'must_state', after, details: details.map(({ value }) => String(value)), within: 2 },
      },
    ],
    instructions: `Do not accept a confirmation that leaves out ${names}. Ask once, plainly, for what is missing.`,
    rules: [
      {
        when: `^(?!${hasAll})[^]*${CONFIRMS}`,
        say: [`That confirmation is not complete. Please state ${names}.`],
        once: true,
      },
    ],
    // Otherwise the conversation would end on the confirmation, before the user could refuse it.
    hold_open: true,
  };
};

/** Loose, as it only decides whether the rule-played user asks again. The check decides the verdict. */
function patternOf({ value }: GoalDetail): string {
  const text = isDay(value) ? `0?${Number(String(value).slice(8, 10))}` : escapeRegExp(String(value));
  return String.raw`(?<!\d)${text}(?!\d)`;
}
