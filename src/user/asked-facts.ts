import type { Message } from '../record/messages.ts';
import { describeValue, spoken } from '../scenario/describe.ts';
import type { Json, JsonObject } from '../util/json.ts';
import { splitSentences } from '../util/words.ts';

const PLAINLY_ASKS = /[?？]|\b(please|need|provide|tell me|give me|enter)\b/i;

/** Other scripts' question marks, and the colon of a form's label. */
const ASKING_MARK = /[¿؟՞፧]|:\s*$/;
const ENGLISH =
  /\b(?:the|is|was|are|my|your|you|our|this|that|have|has|and|with|for|not|thanks|found|got|noted|received)\b|\bi(?:'\w+| am| will)\b/;
const ENGLISH_ASKS =
  /(?:^|[,:;] )(?:(?:and|so|now|first|just|also) )?(?:what|which|(?:can|could|may|would|will|do) (?:you|i|we)|share|send|confirm|type|state)\b|\b(?:let (?:me|us) know|tell us|give us|kindly|(?:i|we) require)\b/;
/** Japanese, Chinese and Korean ask with an ending or a particle, and often with no question mark. */
const EAST_ASIAN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;
const EAST_ASIAN_ASKS =
  /ください|下さい|教え|お願い|おねがい|伺|うかが|必要|どうぞ|何|[かは]。?$|[请請吗嗎呢哪]|多少|什[么麼]|告[诉訴]|提供|需要|麻[烦煩]|[输輸]入|[给給]我|세요|십시오|필요|부탁|무엇|뭐|[까나가]요|니까|어떻게|바랍니다/;

/** The facts that the agent's last answer asks for by name. */
export function askedFacts(facts: JsonObject, messages: readonly Message[]): [string, Json][] {
  const answer = spoken(messages.at(-1)?.content ?? '');
  // Not `splitSentences`: `RULE_USER_REVISION` pins which facts these plain questions get.
  const questions = answer.split(/(?<=[.!?。？])\s+/).filter((sentence) => PLAINLY_ASKS.test(sentence));
  const entries = Object.entries(facts);
  const plain = entries.filter(([name]) => questions.some((text) => mentions(text, spoken(name))));
  if (plain.length > 0 || entries.length === 0) return plain;

  const sentences = splitSentences(answer.normalize('NFKC'));
  return entries.filter(([name, value]) => {
    const naming = sentences.filter((sentence) => mentions(sentence, spoken(name).normalize('NFKC')));
    const isIn = (text: string): boolean => mentions(text, spoken(describeValue(value)).normalize('NFKC'));
    const wasSaid = (): boolean => messages.some(({ content }) => isIn(spoken(content).normalize('NFKC')));
    // A sentence that holds the value reads it back.
    return naming.some((sentence) => !isIn(sentence) && (asks(sentence.trim()) ?? !wasSaid()));
  });
}

/** Undefined in other languages. There a fact counts as asked for when it is named before anyone has said its value. */
function asks(sentence: string): boolean | undefined {
  if (ASKING_MARK.test(sentence) || ENGLISH_ASKS.test(sentence)) return true;
  if (EAST_ASIAN.test(sentence)) return EAST_ASIAN_ASKS.test(sentence);
  return ENGLISH.test(sentence) ? false : undefined;
}

function mentions(text: string, phrase: string): boolean {
  // Scripts that are written without spaces have no word boundary to look for.
  if (!/^[a-z\d ]+$/.test(phrase)) return text.includes(phrase);
  return new RegExp(`\\b${phrase}\\b`).test(text);
}
