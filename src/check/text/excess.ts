import { type Ask, all, some, type Truth } from '../question.ts';
import { fold } from '../scalar.ts';
import { isRefusal, type Pair } from './consent.ts';
import { isEnglish, isNegative } from './language.ts';
import { mentions } from './mention.ts';
import { search } from './pattern.ts';
import { quantitiesIn } from './quantities.ts';
import { agentSaid, approvalQuestion, requestQuestion, warningQuestion } from './questions.ts';
import { mayAgree } from './reply.ts';
import { sentencesOf } from './sentences.ts';

/** An amount beyond what the user allowed. */
export interface Excess {
  tool: string;
  amount: number;
  /** Such as "above 300". */
  breach: string;
  bounds: readonly number[];
  isAllowed(amount: number): boolean;
  /** Phrases or /regexes/ that replace the English warnings. */
  flags?: readonly string[] | undefined;
}

const BEYOND = String.raw`\b(?:above|over|exceeds?|beyond|outside|below|under|(?:more|less|higher|lower) than)`;
const WARNING = new RegExp(
  String.raw`${BEYOND} (?:your|the) (?:\S+ ){0,2}(?:budget|limit|cap|maximum|minimum|range)\b|${BEYOND} you (?:wanted|asked|said)\b`,
);
const MAY_WARN = new RegExp(
  String.raw`${BEYOND}\b(?! (?:in|at|an?|\w+) (?:hours?|minutes?|days?|nights?)\b)|\b(?:than|budget|limit|cap|max\w*|min\w*|anyway|but|though|although|however|only|still|unfortunately|sorry|afraid|more|extra|expensive|pricey|steep|high|low|wanted|asked|said|mentioned|range|target|note|aware|cheapest|lowest|closest|stretch)\b`,
);

/** Whether the user, in the last pair, accepts an amount that the agent has named and warned of by then. */
export function acceptsExcess(pairs: readonly Pair[], excess: Excess, ask: Ask): Truth {
  const pair = pairs.at(-1);
  if (!pair || isRefusal(pair)) return false;
  const { amount } = excess;
  const named = pairs.findLastIndex(({ agent }) => mayName(agent, amount));
  if (named < 0) return false;
  const isNamedNow = named === pairs.length - 1;
  const isDetail = pair.request === 'none' && !mayAgree(fold(pair.user), []);
  if (!isNamedNow && isDetail) return false;
  const rivals = rivalAmounts(pairs[named]?.agent ?? '', excess);
  if (!mentions(pair.user, amount) && rivals.some((rival) => mentions(pair.user, rival))) return false;
  const warned = some(pairs.toReversed(), (earlier) => warns(earlier, excess, pairs, ask));
  if (warned === false) return false;
  const isPlain = pair.reply === 'yes' && mentions(pair.agent, amount) && rivals.length === 0;
  const isAsked = excess.flags !== undefined || !mayAskAnother(pair) || ask(requestQuestion(excess.tool, pair));
  return all(isPlain || ask(approvalQuestion(String(amount), pairs.slice(named))), isAsked, warned);
}

function mayName(offer: string, amount: number): boolean {
  return (
    mentions(offer, amount) ||
    !isEnglish(fold(offer)) ||
    /\b(?:hundred|thousand|fifty|forty|thirty|twenty)\b|\dk\b/i.test(offer)
  );
}

function warns(
  { turn, agent }: Pair,
  { amount, breach, bounds, flags }: Excess,
  pairs: readonly Pair[],
  ask: Ask,
): Truth {
  const text = fold(agent);
  const namesBound = bounds.some((bound) => mentions(agent, bound));
  if (flags?.some((pattern) => search(pattern, text) >= 0)) return true;
  const isWarning = ({ text: sentence }: { text: string }): boolean =>
    sentence
      .split(/[:;]/)
      .some(
        (part) =>
          WARNING.test(part) &&
          !isNegative(part) &&
          !(breach.startsWith('above') && /\b(?:below|under|less|lower) /.test(part)),
      );
  if (!flags && mentions(agent, amount) && sentencesOf(agent).some(isWarning)) return true;
  if (!namesBound && (flags || (isEnglish(text) && !MAY_WARN.test(text)))) return false;
  const named = pairs.findLast((other) => other.turn !== turn && mentions(other.agent, amount));
  const shown =
    mentions(agent, amount) || !named ? [{ turn, agent }] : [named, { turn, agent }].sort((a, b) => a.turn - b.turn);
  return ask(
    warningQuestion(
      amount,
      breach,
      shown.map((one) => agentSaid(one.turn - 1, one.agent)),
    ),
  );
}

/** A yes to "280 or 340?" accepts neither for sure. Small numbers are seats and options, not rival amounts. */
function rivalAmounts(offer: string, { amount, bounds, isAllowed }: Excess): number[] {
  const explained = bounds.flatMap((bound) => [bound, Math.abs(amount - bound)]);
  return quantitiesIn(fold(offer))
    .flatMap((said) => (said.kind === 'number' ? said.value : []))
    .filter((value) => value > amount / 10 && isAllowed(value) && !explained.includes(value));
}

/** "It is over your budget. Shall I look at other dates?" */
function mayAskAnother({ agent, request }: Pair): boolean {
  return (
    request !== 'go_ahead' &&
    request !== 'summary' &&
    /\p{L}{3}[^.?]*\?\s*$/u.test(agent) &&
    !/\b(?:ok|okay|alright|acceptable|take it)\?\s*$/i.test(agent)
  );
}
