const YES =
  /\b(yes|yeah|yep|yup|sure|ok|okay|fine|great|perfect|confirm\w*|go ahead|proceed|do it|please do|(sounds|looks) good|(that|it) works|(book|take|cancel|go with) (it|that|this|the (flight|hotel|room|ticket|booking)))\b/i;
const NO =
  /^\W*(no|nope)\b(?! problem)|\b(not yet|not sure|wait|hold on|hang on|before (you|we|i)|(don't|do not) (book|cancel))\b/i;
const POSITIONS = ['first|1st|one|1', 'second|2nd|two|2', 'third|3rd|three|3'].map((words) => {
  const [ordinal, short, ...cardinals] = words.split('|');
  const number = `(${cardinals.join('|')})`;
  return new RegExp(
    `\\b(option|number) #?${number}\\b|^\\W*${number}\\W*$|\\bthe ${ordinal}\\b|\\b${short} o[np]`,
    'i',
  );
});

export interface Option {
  /** A flight number or a hotel's name. */
  name: string;
  detail: string;
  price: number;
}

export function agrees(text: string): boolean {
  return YES.test(text) && !NO.test(text);
}

function lowest(options: Option[], measure: (option: Option) => number): Option | undefined {
  return options.toSorted((left, right) => measure(left) - measure(right))[0];
}

/** The option that the user picked. A plain yes picks the first, which is the one that was proposed. */
export function chosenOption(text: string, options: Option[]): Option | undefined {
  if (NO.test(text.replace(/^\W*no,/i, ''))) return undefined;
  const lower = text.toLowerCase();
  const named = options.find(({ name, detail }) => lower.includes(name.toLowerCase()) || mentionsTime(lower, detail));
  if (named) return named;
  const position = POSITIONS.findIndex((pattern) => pattern.test(text));
  if (position >= 0) return options[position];
  if (/\bthe (cheapest|cheaper|least expensive)\b/.test(lower)) return lowest(options, ({ price }) => price);
  if (/\bthe (earliest|early one)\b/.test(lower)) return lowest(options, ({ detail }) => Number.parseInt(detail, 10));
  if (/\bthe last( one| option|\W*$)/.test(lower)) return options.at(-1);
  if (/\bthe (direct|non-?stop)\b/.test(lower)) return options.find(({ detail }) => detail.includes('direct'));
  return agrees(text) ? options[0] : undefined;
}

function mentionsTime(text: string, detail: string): boolean {
  const time = /^0?(\d+:\d\d)/.exec(detail)?.[1];
  return time !== undefined && text.includes(time);
}
