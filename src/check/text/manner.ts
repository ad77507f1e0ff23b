const QUESTION_MARK = /[?？؟¿]/;
// People often leave the mark out where a model would not, so counting marks alone would widen the gap.
const ENGLISH_QUESTION =
  /(?:^|[.!] )(?:(?:what|when|where|which|who|why|how)(?:'s| (?:is|are|was|do|does|did|can|will|would|about|much|many|long|time))|(?:can|could|would|will|do|does|did|is|are|should|may) (?:i|you|we|there)|(?:is|does) (?:it|that|this))\b/i;
const JAPANESE_QUESTION = /(?:です|ます|ません|でしょう|した)か(?:[。\s]|$)/;

const COURTESY =
  /\b(?:please|pls|plz|thanks?|thankyou|thx|sorry|kindly|appreciated?|bitte|danke|merci|gracias|por favor|obrigad[oa]|grazie|per favore)\b|s['’]il (?:te|vous) pla[iî]t|ありがと|お願い|おねがい|ください|下さい|すみません|谢谢|謝謝|(?<![申邀])[请請](?!求)/i;

export function isQuestion(text: string): boolean {
  return QUESTION_MARK.test(text) || ENGLISH_QUESTION.test(text) || JAPANESE_QUESTION.test(text);
}

/** Whether it says please, thanks or sorry, in English, Japanese, Chinese or one of five European languages. */
export function isPolite(text: string): boolean {
  return COURTESY.test(text);
}
