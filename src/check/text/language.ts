// Patterns settle a case only in a language whose words they know. A language is told by its commonest words, leaving
// out those that it shares with a neighbour. A wrong "unknown" costs a question to the judge, and never a verdict.

const ENGLISH =
  wordSet(`the and you your yours it its that this these those there they their them are were be been being
  have has had does did can could would should shall may must with from about what which when where who how why my our
  but not if or than then now here just only still very some any all one up out by at for to of is i we will please
  thanks thank sorry yes ok okay sure done hello hi hm let need want like get got see know help else anything everything
  set nice good great day trip enjoy welcome booked booking confirmed confirm confirming placed sent made ready complete
  completed successfully order flight request reservation total fee people person today tomorrow next
  leaves departs arrives free cancel within pm
  two three four five six seven eight nine ten minutes hour hours days week weeks month months`);
const ENGLISH_TOO = wordSet('a an in on no so me do as us was am also');
const OTHERS =
  wordSet(`der die das den dem und ist sind ich sie ihr ihre ihnen wir nicht für von mit auf zu ein eine bitte ja nein
  el la los las es está su sus que de del para por con una un y sí usted le les est et vous votre vos je nous du des pour oui
  il è di della suo sua sono che è o os é seu você não uma com het een uw van voor zijn ik u niet`);
/** In English, German, Spanish, French, Italian, Portuguese, Dutch and Japanese. */
const NEGATION =
  /n't|(?<!\p{L})(?:no|not|non|never|none|nor|neither|cannot|cant|dont|unable|without|nicht|nein|kein\p{L}*|nie|ohne|statt|nunca|ni|sin|ne|n'|pas|sans|jamais|senza|não|sem|niet|geen|nooit|zonder)(?!\p{L})|ない|なく|なし|ません|ず|不/u;
const KANA = /[\p{sc=Hiragana}\p{sc=Katakana}]/u;
const NOT_LATIN = /(?!\p{sc=Latin})\p{L}/u;
/** Of a text's words. Names, codes and nouns make up the rest. */
const MIN_COMMON_SHARE = 0.2;
const MIN_COMMON_WORDS = 4;

export function wordSet(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

/** The words of folded text, without codes, numbers and the endings of contractions. */
export function plainWords(text: string): string[] {
  return text.replace(/'(?:s|ll|d|ve|re|m)\b/g, '').match(/(?<![\p{L}\p{N}])\p{L}+(?![\p{L}\p{N}]|-\d)/gu) ?? [];
}

/** Also true of folded text with no words at all, as there is nothing in it to misread. */
export function isEnglish(text: string): boolean {
  const words = plainWords(text);
  const english = count(words, ENGLISH);
  if (NOT_LATIN.test(text)) return false;
  if (words.length === 0) return true;
  // A list of offers is mostly names and codes, so many different English words are enough too.
  const isVaried = count([...new Set(words)], ENGLISH) >= MIN_COMMON_WORDS;
  return english > 2 * count(words, OTHERS) && (isVaried || english >= words.length * MIN_COMMON_SHARE);
}

/** Whether `isNegative` can be trusted on folded text. */
export function isKnownLanguage(text: string): boolean {
  if (isEnglish(text) || KANA.test(text)) return true;
  const words = plainWords(text);
  return !NOT_LATIN.test(text) && count(words, OTHERS) >= words.length * MIN_COMMON_SHARE;
}

export function isForeign(text: string): boolean {
  return NOT_LATIN.test(text) || count(plainWords(text), OTHERS) > 0;
}

export function isNegative(text: string): boolean {
  return NEGATION.test(text);
}

/** Whether folded text says nothing but what any answer says, such as "Done. Have a nice trip!". */
export function isStockPhrase(text: string): boolean {
  return plainWords(text).every((word) => ENGLISH.has(word) || ENGLISH_TOO.has(word));
}

function count(words: readonly string[], known: ReadonlySet<string>): number {
  return words.filter((word) => known.has(word)).length;
}
