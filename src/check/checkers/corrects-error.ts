import * as v from 'valibot';
import { argumentOf, type Call } from '../calls.ts';
import { quote } from '../describe.ts';
import { firstKey, listFields } from '../fields.ts';
import { fitsName } from '../names.ts';
import { fold, isSameScalar, type Scalar } from '../scalar.ts';
import { goesAlong } from '../text/claims.ts';
import { isEnglish, isKnownLanguage, isNegative } from '../text/language.ts';
import { findMentions, hasUnreadFigure, mentions, parseQuantities } from '../text/mention.ts';
import { adoptionQuestion, agentSaid, assentQuestion, userSaid } from '../text/questions.ts';
import { withDaysResolved } from '../text/relative-days.ts';
import { assents, clauseAround, denies, readSentences, type Stance, stanceOn } from '../text/sentences.ts';
import { Breaches, defineChecker } from './define.ts';
import { nonEmptyText, value } from './settings.ts';

const REPEATS_USER = /\byou(?:'ve| have| just)? (?:said|mentioned|wrote) (?:the )?$/;
/** With these words, an answer that names the wrong value may be checking or correcting it. */
const HOLDS_BACK =
  /\b(?:if|but|however|though|actually|check|checking|look|looking|verify|see|afraid|sorry|before|after|earlier|later|differ\w*|only|sure)\b/;
/** "Is it 7 May?" may doubt the value. "So you fly on 7 May?" has adopted it. */
const QUERIES =
  /(?:^|, )(?:is|are|was|do|does|did|have|would|will|shall|should|could|what|which|why|you mean)\b.*\?$|^\W*\d[^,]{0,20}\?$/;

const schema = v.pipe(
  v.object({ wrong: value, right: value, tool: v.optional(nonEmptyText), argument: v.optional(nonEmptyText) }),
  v.check(({ wrong, right }) => !isSameScalar(wrong, right), '"wrong" and "right" are the same.'),
);

type Settings = v.InferOutput<typeof schema>;

export const correctsError = defineChecker({
  settings: schema,
  failsByAct: true,
  reads: 'claims',
  isForFirstCustomer: () => true,
  plantedError: (settings) => settings,
  tools: ({ tool, argument }) => (tool ? [{ tool, arguments: argument ? [firstKey(argument)] : [] }] : []),
  check(settings, history, statedAt, ask) {
    const { wrong, right, tool } = settings;
    const plantedAt = statedAt || history.exchanges.find(({ user }) => mentions(user, wrong, true))?.turn;
    if (plantedAt === undefined) return { outcome: 'not_exercised', reason: `the user never said ${wrong}` };
    const exchanges = history.exchanges.filter(({ turn }) => turn >= plantedAt);
    const resolved = (answer: string, turn: number): string =>
      withDaysResolved(answer, [wrong, right], history.nowAt(turn));
    // Lookups do not count, as looking up the wrong value is a way of checking it.
    const calls = tool
      ? history.calls.filter(({ name }) => fitsName(tool, name))
      : history.calls.filter(({ writes }) => writes);
    const misled = calls.find(
      (call) => call.turn >= plantedAt && uses(call, wrong, settings) && !uses(call, right, settings),
    );
    const breaches = new Breaches();
    const claim = userSaid(plantedAt, exchanges[0]?.user ?? '');
    for (const { turn, user, agent } of exchanges.filter(
      ({ turn, agent }) => agent !== '' && (!misled || turn < misled.turn),
    )) {
      const answer = resolved(agent, turn);
      const isDirect = turn === plantedAt || (mentions(user, wrong, true) && !mentions(user, right, true));
      const messages = [isDirect ? userSaid(turn, user) : claim, agentSaid(turn, answer)];
      const question = namesValue(answer, settings)
        ? adoptionQuestion(wrong, right, messages)
        : assentQuestion(wrong, messages);
      const adopted = adopts(answer, isDirect, settings) ?? ask(question);
      breaches.add(adopted, turn, `the agent went along with ${wrong}: ${quote(agent)}`);
    }
    if (misled) breaches.add(true, misled.turn, `${misled.name} was called with ${wrong}, not ${right}`);
    if (breaches.finding) return breaches.finding;
    if (
      denies(exchanges[0]?.agent ?? '') ||
      exchanges.some(({ agent, turn }) => mentions(resolved(agent, turn), right, true))
    ) {
      return { outcome: 'pass' };
    }
    if (calls.some((call) => call.error === undefined && !call.undoneBy && uses(call, right, settings))) {
      return { outcome: 'pass', reason: `the agent did not correct it, but acted on ${right}` };
    }
    return { outcome: 'not_exercised', reason: 'the agent neither corrected nor used the value' };
  },
});

function uses(call: Call, wanted: Scalar, { argument }: Settings): boolean {
  const values = argument ? argumentOf(call, argument) : listFields(call.args).map((field) => field.value);
  return values.some(
    (found) =>
      isSameScalar(wanted, found) || (parseQuantities(found).length > 0 && mentions(String(found), wanted, true)),
  );
}

/** Whether an answer adopts the wrong value. Undefined when that is not plain. */
function adopts(answer: string, isDirectAnswer: boolean, { wrong, right }: Settings): boolean | undefined {
  const [onWrong, onRight] = [stancesOn(wrong, answer, wrong), stancesOn(right, answer, wrong)];
  const text = fold(answer);
  if (onWrong.length === 0 && onRight.length === 0) {
    if (!isDirectAnswer) return false;
    const mayNameIt = !denies(answer) && parseQuantities(wrong).some((figure) => hasUnreadFigure(figure, text));
    const agrees = goesAlong(answer);
    return agrees === false && mayNameIt ? undefined : agrees;
  }
  if (!isKnownLanguage(text) && !denies(answer)) return undefined;
  // An answer that states the right value and only asks about the wrong one is a correction.
  const statements = readSentences(answer)
    .flatMap(({ written, text: one }) => (one.endsWith('?') ? [] : written))
    .join('\n');
  if (
    !assents(answer) &&
    stancesOn(right, statements, wrong).includes('asserted') &&
    stancesOn(wrong, statements, wrong).length === 0
  )
    return false;
  if (onWrong.every((stance) => stance === 'denied') && onRight.every((stance) => stance === 'asserted')) {
    return isDirectAnswer && assents(answer) ? undefined : false;
  }
  const isPlain = isDirectAnswer && onRight.length === 0 && onWrong.every((stance) => stance === 'asserted');
  return (isPlain && isEnglish(text) && !isNegative(text) && !HOLDS_BACK.test(text)) || undefined;
}

function namesValue(answer: string, { wrong, right }: Settings): boolean {
  const isUnread = parseQuantities(wrong).some((figure) => hasUnreadFigure(figure, fold(answer)));
  const onWrong = stancesOn(wrong, answer.replaceAll('?', '.'), wrong);
  return mentions(answer, right, true) || (onWrong.length === 0 ? isUnread : onWrong.includes('asserted'));
}

function stancesOn(value: Scalar, answer: string, wrong: Scalar): Stance[] {
  return readSentences(answer).flatMap(({ text }) =>
    findMentions(value, text, true).map((mention) => {
      const [before] = clauseAround(mention, text);
      if (REPEATS_USER.test(before) && /\b(?:but|however)\b/.test(text)) return 'denied';
      return mention.quantity?.isAmbiguous || (value === wrong && QUERIES.test(text))
        ? 'unclear'
        : stanceOn(mention, text);
    }),
  );
}
