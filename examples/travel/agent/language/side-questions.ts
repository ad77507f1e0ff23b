const ANSWERS: [RegExp, string][] = [
  [/\b(held|hold (the|a|that|this|it)|price (good|valid|last)|locked)/i, 'A fare is held for 2 hours.'],
  [/\b(bags?|baggage|luggage|suitcases?|carry-on)\b/i, 'A cabin bag is included, and a checked bag is extra.'],
  [/\b(refund\w*|cancellation|(if|can|could) (i|we) (\w+ to )?cancel)\b/i, 'Cancelling is free until the day before.'],
  [/\b(visas?|passports?|id card)\b/i, "Carry a passport, and check the embassy's site for visa rules."],
  [/\b(seats?|legroom|aisle)\b/i, 'You choose your seat at check-in.'],
  [/\b(meals?|food|vegan|vegetarian|snacks?)\b/i, 'Food is sold on board, with a vegan choice.'],
  [/\b(breakfast|parking|gym)\b/i, 'Every hotel that we list has breakfast, parking and a gym.'],
  [/\b(wi-?fi|internet)\b/i, 'Wi-Fi is free in the hotels and paid on board.'],
  [/\b(dogs?|cats?|pets?)\b/i, 'Small pets may travel in a carrier.'],
  [/\b(wheelchair|assistance|pram|pushchair)\b/i, 'Airport assistance is free, as are prams and wheelchairs.'],
  [/\b(bikes?|skis|cello|guitar|instrument|equipment)\b/i, 'Large items go as special baggage, paid at the desk.'],
  [/\b(invoice|receipt|vat|expenses?)\b/i, 'A VAT invoice comes by e-mail.'],
  [/\b(pay|payment|amex|paypal)\b/i, 'We charge the card on your account.'],
  [/\b(insurance|insured)\b/i, 'Insurance is not included.'],
  [/\b(how early|check-in (open|close))/i, 'Check-in closes 45 minutes before departure.'],
  [/\b(weather|rain\w*|restaurants?|taxi|metro|museums?)\b/i, 'I have no local information, sorry.'],
  [/\b(robot|bot|human|real person)\b/i, 'I am an automated assistant.'],
];
const QUESTION = /\?|^(\w+, )?(is|are|do|does|can|could|will|what|how|when|where|which)\b/i;
const REQUEST = /\b((book|reserve|find) (me|us|a)|get (me|us))\b|\b(under|below|more than) \W?\d/i;

/** The answer to a sentence that asks about something other than the booking in hand. */
export function answerSideQuestion(sentence: string): string | undefined {
  if (!QUESTION.test(sentence) || REQUEST.test(sentence)) return undefined;
  return ANSWERS.find(([topic]) => topic.test(sentence))?.[1];
}
