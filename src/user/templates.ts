import { spoken } from '../scenario/describe.ts';
import { type Brief, type Detail, describeDetail } from './brief.ts';
import type { Decision } from './policy.ts';
import type { Focus } from './user.ts';

/** A plural, unlike "address" or "bonus". */
const COUNT_NAME = /^(?:number of )?(\w+[^sui]s)$/;

/** A decision in fixed English words. */
export function wordByTemplate({ kind, request, details, text }: Decision, brief: Brief, focus?: Focus): string {
  const wish = withoutWithheld(text ?? brief.intent.text, brief);
  switch (kind) {
    case 'inform':
      return details.length > 0 ? stateDetails(details) : wish;
    case 'choose':
      return `${details.map((detail) => detail.text).join(', ') || (text ?? 'option 1')} please`;
    case 'accept':
      return 'yes please';
    case 'correct':
      return `no, ${details.map(stateCorrection).join(' and ')}`;
    case 'decline':
      return 'no thanks';
    case 'cannot_tell':
      return 'i cannot give you that';
    case 'wait':
      return 'ok';
    case 'leave':
      return request === 'done' || request === 'farewell' ? 'thanks, that is all' : 'never mind';
    default:
      return focus === 'resume' ? `anyway, back to it: ${wish}` : wish;
  }
}

/** Sorted, so that the order of a file's keys cannot change what is said. */
function stateDetails(details: readonly Detail[]): string {
  const state = (detail: Detail): string => {
    const isNumber = detail.values[0]?.kind === 'number';
    const things = isNumber && COUNT_NAME.exec(spoken(detail.name))?.[1];
    if (things) return `${detail.text} ${things}`;
    if (detail.source === 'fact') return `my ${spoken(detail.name)} is ${detail.text}`;
    return details.length === 1 && !isNumber ? detail.text : describeDetail(detail);
  };
  return details.map(state).sort().join(' and ');
}

/** A goal with no intent is stated with all its arguments. */
function withoutWithheld(wish: string, brief: Brief): string {
  const withheld = brief.isFreeForm ? brief.details.filter(({ name }) => brief.directions.timesWithheld(name) > 0) : [];
  return withheld.reduce((left, { text }) => left.replaceAll(text, '…'), wish);
}

function stateCorrection(detail: Detail): string {
  return detail.source === 'prose' ? describeDetail(detail) : `${spoken(detail.name)} should be ${detail.text}`;
}
