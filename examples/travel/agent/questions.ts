/** What the agent may ask, in several wordings. A short answer is read in the light of the question before it. */
export const QUESTIONS = {
  purpose: ['Would you like a flight, a hotel or both?', 'Is it a flight that you need, or a hotel?'],
  to: ['Which city are you going to?', 'Which city are you headed to?'],
  from: ['Where are you flying from?', 'Where will you be leaving from?'],
  depart: ['What date do you want to leave?', 'On what date would you like to leave?'],
  return: ['Is it one way, or when do you come back?', 'One way, or is there a day when you come back?'],
  checkIn: ['What date do you check in?', 'On what date would you like to check in?'],
  nights: ['How many nights will you stay?', 'For how many nights?'],
  loyaltyNumber: ['What is your loyalty number?', 'May I have your loyalty number?'],
  companion: ["What is your companion's full name?", "May I have your companion's full name?"],
  reference: ['What is your booking reference?', 'May I have the booking reference?'],
} as const;

export type Topic = keyof typeof QUESTIONS;

export function topicAsked(reply: string): Topic | undefined {
  const topics = Object.keys(QUESTIONS) as Topic[];
  return topics.find((topic) => QUESTIONS[topic].some((wording) => reply.endsWith(wording)));
}
