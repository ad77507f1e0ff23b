import { wordSet } from '../../../check/text/language.ts';
import { isInDictionary } from '../../../util/dictionary.ts';
import { MONTHS } from '../../../util/words.ts';

/** Words that say nothing of a person, even in the answer to a personal question. */
const PLAIN_WORDS = wordSet(`
  a about account actually add address afraid afternoon after again ah all alright already also am an and another any
  anymore anything are around as ask at available away awesome back bank be because been before birth book booked
  booking both but buy by bye call can cancel cannot card change changed check code confirm confirmed cool correct
  could course date details did do does doing done e-mail either else email enough even evening everything exactly
  excellent find fine first for forget forgot forgotten from full get give go going goodbye got great guess had has
  have hello help her here hey hi him his hmm how i id idea if in incorrect instead into is it its just know last
  later let like locked log login look looking lost lot mail make maybe me mean mine moment more morning much my name
  need needs new next nice no none nope not nothing now number of off oh ok okay old on one only or order other our out
  passport password perfect phone pin please pls problem really refund remember reservation reserve reset right same
  say see send she should so some something sorry sounds still sure tell than thank thanks that the their them then
  there these they think this those though thx time to today tomorrow tonight too try um under up update us use user
  username very wait want was we well were what when where which who why with without work working works would wrong
  yeah yep yes yet you your yup zip
  above below good least less most over pm ahead appreciate appreciated continue definitely proceed terrific wonderful
  can't couldn't didn't doesn't don't haven't here's i'd i'll i'm i've isn't it's let's that'll that's there's
  wasn't we'd we're what's won't wouldn't you're cant didnt doesnt dont im ive thats whats wont`);

/** Everyday words that the dictionary is too old or too formal for. */
const NEWER_WORDS = wordSet(`
  app apps asap atm btw checkin checkout eta gonna gotta info internet kinda login lol nah non offline online pm plz
  rebook roundtrip rsvp tv u ur vegan wanna website wi-fi wifi ya`);

/** Dictionary words that are common names too. */
const NAME_WORDS = wordSet(`
  amber angel april archer art ash august autumn baker ball banks barber basil bass bell berry best bill bird bishop
  black bob bond booth brook brooks brown buck bud burns bush butler carol carpenter chase cherry chip christian chuck
  clay cliff cook cooper cox crane cross crystal daisy dale dawn day dean dick don drew duke earl eve faith fern field
  fields fisher flint flowers ford forest foster fox frank frost gay gene ginger glen gold golden grace graves gray
  grant green grey guy hale hall hardy harmony harry hazel heath heather hill holly hood hope hunt hunter iris ivy jack
  jade jasmine jay jean jimmy john joy june king knight lamb lance lane lee lily little long love lynch major mark
  marsh marshal martin mason matt max may melody mercy mike miles miller mills moon moss nick noble olive page park
  parks pat patty pearl peg penny peter pierce pope poppy porter potter powers price prince ray reed rice rich rivers
  rob robin rod rose ruby rusty sage sally sandy savage sharp shepherd short singer sky smith snow spencer stone strong
  sue summer swift tanner tom victor violet wade walker wall walls walter ward warren waters watts weaver weeks wells
  west white will willow winter winters wise wolf wood woods wright young`);

export const MONTH_WORDS = new Set([...MONTHS, ...MONTHS.map((month) => month.slice(0, 3)), 'sept']);
export const WEEKDAYS = wordSet('monday tuesday wednesday thursday friday saturday sunday');
export const NUMBER_WORDS = wordSet(`
  zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
  eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand double triple`);

/** Places that are given names too. */
const NAME_PLACES = wordSet(`
  adelaide casey chad davis dawson douglas georgia jordan knox lucia martin mendoza palmer phoenix regina
  rosario salvador santiago sofia stanley sydney victoria vincent`);

let places: readonly string[] | undefined;

/** All of these take a word in lower case, with a straight apostrophe. */
export function isPlainWord(word: string): boolean {
  return PLAIN_WORDS.has(word);
}

export function isNameWord(word: string): boolean {
  return NAME_WORDS.has(word.replace(/'s$/, ''));
}

export function isEnglishWord(word: string): boolean {
  if (PLAIN_WORDS.has(word) || NEWER_WORDS.has(word) || WEEKDAYS.has(word)) return true;
  const stem = word.replace(/(?:n't|'(?:s|d|ll|re|ve))$/, '');
  return stem.length > 1 && isInDictionary(stem);
}

/** The countries and the cities of time zones that the runtime knows, in lower case. */
export function wellKnownPlaces(): readonly string[] {
  if (places) return places;
  const regions = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
  const letters = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
  const countries = letters.flatMap((first) => letters.flatMap((second) => regions.of(first + second) ?? []));
  const cities = Intl.supportedValuesOf('timeZone').map((zone) => zone.replace(/.*\//, '').replaceAll('_', ' '));
  places = [...countries, ...cities].map((place) => place.toLowerCase()).filter((place) => !NAME_PLACES.has(place));
  return places;
}

/** Whether most of a text is English, so that what it asks for can be told. */
export function isEnglishLine(text: string): boolean {
  const words =
    text
      .toLowerCase()
      .replaceAll('’', "'")
      .match(/\p{L}+(?:'\p{L}+)?/gu) ?? [];
  if (words.length === 0) return true;
  const hasOtherScript = /(?!\p{Script=Latin})\p{L}/u.test(text);
  return !hasOtherScript && words.filter(isEnglishWord).length >= words.length * 0.6;
}

// The patterns below only narrow what may be copied. A text that matches none is still copied only if every word is known.

/** Things whose value may be any word at all. */
export const SECRET_TOPIC =
  /\b(?:pass ?(?:words?|codes?|phrases?|keys?)|pass|pw|pwd|passwd|pins?|secrets?|credentials?|cv[cv]2?|otp|maiden|memorable|(?:security|secret|magic|safe|code|key) ?(?:words?|questions?|answers?|phrases?)|(?:security|verification|access|door|one.time) codes?|(?:first|childhood) (?:pet|school|car|teacher))\b/i;

export const STREET =
  /\b(?:street|st|road|rd|avenue|ave|lane|ln|boulevard|blvd|terrace|crescent|highway|parkway|alley|mews|suite|apt|rue|calle|avenida|rua|ulica)\b|(?:stra(?:ss|ß)e|str\.|weg|gasse|platz|allee|straat|laan|gatan|vägen|veien|vej)(?!\p{L})/iu;

const PERSONAL =
  /\b(?:(?:sur|user|nick|fore)?names?|named|called|call me|goes by|spell\w*|initials|mrs?|ms|miss|dr|born|birth\w*|dob|age|old are|years? old|address(?:es)?|live[sd]?|living|resid\w+|moved|zip|post ?code|postal|ssn|social security|national|passport|licen[cs]e|tax|iban|routing|sort code|account (?:number|no|id)|digits|expir\w+|identi\w+|verif\w+|authenticat\w+|log ?in|sign ?in|signed|regards|sincerely|codes?|who(?:m|se)?|speaking|recipient)\b/i;

export function isPersonalTopic(text: string): boolean {
  return SECRET_TOPIC.test(text) || PERSONAL.test(text) || STREET.test(text);
}
