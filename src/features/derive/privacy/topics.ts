// These only ever narrow what may be copied. A text that matches none is still copied only if every word is known.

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
