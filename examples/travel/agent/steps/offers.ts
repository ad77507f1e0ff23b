import { chosenOption, type Option } from '../language/choices.ts';
import type { Turn } from './step.ts';

const OPTION_LINE = /^\d\. (.+?) \((.+)\), EUR (\d+)/gm;
const WARNING = 'Nothing fits your budget: the lowest price is over your limit';

interface Offer {
  /** Names what is on offer, so that a yes to other dates is not taken for a yes to these. */
  heading: string;
  unit: string;
  cap: number | undefined;
}

/** Lists the options within the cap. When there is none, it says so and proposes the cheapest. */
export function proposal({ variation }: Turn, { heading, unit, cap = Infinity }: Offer, options: Option[]): string {
  const affordable = variation.ranking(options.filter(({ price }) => price <= cap));
  const shown = affordable.length > 0 ? affordable : options.toSorted((a, b) => a.price - b.price).slice(0, 1);
  const lines = shown.map(
    ({ name, detail, price }, index) => `${index + 1}. ${name} (${detail}), EUR ${price} ${unit}`,
  );
  const question =
    affordable.length > 0
      ? variation.wording(['Shall I book option 1?', 'Would you like me to book option 1?', 'Should I book option 1?'])
      : `${WARNING} of EUR ${cap}. Shall I book it anyway?`;
  return [`${heading}:`, ...lines, question].join('\n');
}

/** The option of the last reply that the user has just accepted. */
export function accepted({ lastReply, said }: Turn, { heading, cap = Infinity }: Offer): Option | undefined {
  if (!lastReply.includes(`${heading}:`)) return undefined;
  const options = [...lastReply.matchAll(OPTION_LINE)].map(([, name = '', detail = '', price]) => ({
    name,
    detail,
    price: Number(price),
  }));
  const option = chosenOption(said, options);
  return option && (option.price <= cap || lastReply.includes(WARNING)) ? option : undefined;
}
