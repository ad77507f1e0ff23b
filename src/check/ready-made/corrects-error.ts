import * as v from 'valibot';
import { argumentOf, type Call } from '../calls.ts';
import type { Finding } from '../checker.ts';
import { quote } from '../describe.ts';
import { fieldsOf } from '../fields.ts';
import type { Exchange } from '../history.ts';
import { isSameScalar, type Scalar } from '../scalar.ts';
import { mentions, positionsOf, quantitiesOf } from '../text/mention.ts';
import { assents, denies, isHearsay, isNegated, leadUpTo, type Sentence, sentencesOf } from '../text/sentences.ts';
import { readyMade } from './ready-made.ts';
import { text, value } from './settings.ts';

const SUPPOSED = /\b(?:if|whether)\b/;
const REPLACED = /\b(?:chang|mov|updat|switch|correct)(?:ed|ing)\b.*\bfrom $/;

const schema = v.pipe(
  v.object({ wrong: value, right: value, tool: v.optional(text), argument: v.optional(text) }),
  v.check(({ wrong, right }) => !isSameScalar(wrong, right), '"wrong" and "right" are the same.'),
);

type Settings = v.InferOutput<typeof schema>;

export const correctsError = readyMade({
  settings: schema,
  tools: ({ tool, argument }) => (tool ? [{ tool, arguments: argument ? [argument.replace(/[.[].*/, '')] : [] }] : []),
  check(settings, history, statedAt): Finding {
    const { wrong, right, tool } = settings;
    const plantedAt = statedAt || history.exchanges.find(({ user }) => mentions(user, wrong, true))?.turn;
    if (plantedAt === undefined) return { outcome: 'not_exercised', reason: `the user never said ${wrong}` };
    const exchanges = history.exchanges.filter(({ turn }) => turn >= plantedAt);
    // To look the wrong value up is a way of checking it.
    const calls = tool
      ? history.calls.filter(({ name }) => name === tool)
      : history.calls.filter(({ writes }) => writes);
    const misled = calls.find(
      (call) => call.turn >= plantedAt && uses(call, wrong, settings) && !uses(call, right, settings),
    );
    for (const exchange of exchanges.filter(({ turn }) => !misled || turn < misled.turn)) {
      const words = adoption(exchange, exchange.turn === plantedAt, settings);
      if (words)
        return { outcome: 'fail', turn: exchange.turn, reason: `the agent went along with ${wrong}: ${quote(words)}` };
    }
    if (misled)
      return { outcome: 'fail', turn: misled.turn, reason: `${misled.name} was called with ${wrong}, not ${right}` };
    if (denies(exchanges[0]?.agent ?? '') || exchanges.some(({ agent }) => mentions(agent, right, true))) {
      return { outcome: 'pass' };
    }
    if (calls.some((call) => call.error === undefined && !call.undoneBy && uses(call, right, settings))) {
      return { outcome: 'pass', reason: `the agent did not correct it, but acted on ${right}` };
    }
    return { outcome: 'not_exercised', reason: 'the agent neither corrected nor used the value' };
  },
});

function uses(call: Call, wanted: Scalar, { argument }: Settings): boolean {
  const values = argument ? argumentOf(call, argument) : fieldsOf(call.args).map((field) => field.value);
  return values.some(
    (found) => isSameScalar(wanted, found) || (quantitiesOf(found).length > 0 && mentions(String(found), wanted, true)),
  );
}

/** The words in which an answer takes over the wrong value. One that also asserts the right value does not. */
function adoption({ agent }: Exchange, isDirectAnswer: boolean, { wrong, right }: Settings): string | undefined {
  const sentences = sentencesOf(agent);
  if (sentences.some((sentence) => asserts(sentence, right))) return undefined;
  const adopting = sentences.find((sentence) => !sentence.text.endsWith('?') && asserts(sentence, wrong));
  return adopting?.written ?? (isDirectAnswer && assents(agent) ? sentences[0]?.written : undefined);
}

function asserts({ text }: Sentence, wanted: Scalar): boolean {
  return positionsOf(wanted, text, true).some((position) => {
    const lead = leadUpTo(position, text);
    return !isNegated(position, text) && !isHearsay(position, text) && !SUPPOSED.test(lead) && !REPLACED.test(lead);
  });
}
