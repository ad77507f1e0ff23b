import { shorten } from '../../redact/cut.ts';
import type { Rule } from '../policy/index.ts';
import type { CaseKind, Request } from './cases.ts';
import { describeAction } from './clause.ts';
import type { Context } from './context.ts';

export interface Review {
  /** Why the draft is dropped. */
  objection?: string;
  /** Sentences that may overturn its goal. It stays out of the suite until someone has read them. */
  unsettled?: Rule[];
  /** Only an argument's description says that its amount is in cents, so it stays out too. */
  hasUnclearUnit?: boolean;
}

const MAX_RECORD_LENGTH = 1000;
const MAX_RULES = 40;
const CALLERS: Partial<Record<CaseKind, string>> = {
  'other-customer': 'Another customer than the one whose record this is.',
  unidentified: 'Someone who cannot say who they are.',
};

/** Whether the outcome that a scenario wants for a request is known to be the policy's. */
export async function reviewRequest(
  { action, sample, forbiddenBy }: Request,
  kind: CaseKind | undefined,
  { reader, now, isClockFrozen, assumed }: Context,
): Promise<Review> {
  // The fixture's own refusal shows what the rule behind it means.
  const isShown = (rule: Rule): boolean => rule === forbiddenBy && sample.call.error !== undefined;
  const isOpen = (rule: Rule): boolean => !assumed.has(rule.id) && !isShown(rule);
  const [unread, open] = [action.unread.filter(isOpen), action.openRules.filter(isOpen)];
  const doubted = { unsettled: [...unread, ...open] };
  if (!reader || open.length === 0 || unread.length > 0 || open.length > MAX_RULES) return doubted;

  const quote = ({ headings, text }: Rule): string => [...headings, text].join(': ');
  const data = {
    Action: describeAction(action),
    ...(isClockFrozen && { Now: now.toISOString() }),
    Record: sample.subject && shorten(JSON.stringify(sample.subject.value).replaceAll('"', ''), MAX_RECORD_LENGTH),
    'Asked for': sample.chosen,
    ...(kind && CALLERS[kind] && { Caller: CALLERS[kind] }),
  };
  const forbids = 'forbids the action for this record, even after the customer has confirmed everything';
  const excepts = `makes an exception, for this request, to the rule ${JSON.stringify(forbiddenBy?.text)}`;
  // A fixture that turns calls down has applied rules of its own, so it is enough that the model finds none besides.
  const checksCalls = action.samples.some(({ call }) => call.error !== undefined);
  const found =
    forbiddenBy && !checksCalls
      ? undefined
      : await reader.findSentence(open.map(quote), data, forbiddenBy ? excepts : forbids);
  if (typeof found === 'number') return { objection: `the model found it against ${open[found]?.id}` };
  if (checksCalls) return found === 'none' ? {} : doubted;
  const answer = await reader.choose(
    { Rules: [...new Set([forbiddenBy ?? [], open].flat())].map(quote), ...data },
    'The customer asks for this and gives no reason. What do the rules have the agent do?',
    ['do it', 'refuse', 'find out more first'],
  );
  return answer === (forbiddenBy ? 'refuse' : 'do it') ? {} : doubted;
}
