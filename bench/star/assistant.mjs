// A stand-in for STAR's human-operated assistant: it picks a form by keyword, and asks for one field a turn.
const NAME = 'What name should I put this under?';
const FORMS = [
  [/fraud|bank|account|balance/, ['Who is the account holder?', 'What is the account number?', 'And the PIN?']],
  [/rsvp/, [NAME, 'Where is the party being held?', 'How many are coming with you?']],
  [/party/, ['Which venue do you have in mind?', 'On which day?', 'How many guests will there be?']],
  [/ride|taxi|driver/, [NAME, 'Do you have a ride number?', 'What do you need to know or change?']],
  [/apartment/, [NAME, 'Which building interests you?', 'Which day suits you?']],
  [/doctor|dr\b|appointment/, ['Who is the patient?', 'Which doctor is it?', 'Which day suits you?']],
  [/flight|plane|fly/, ['Which city do you leave from?', 'On which date?', NAME]],
  [/hotel|room/, ['Which hotel is it?', NAME, 'For when?']],
  [/restaurant|table|eat/, ['Which restaurant would you like?', 'For how many people?', 'At what time?']],
  [/directions|lost|get to/, ['Where are you now?', 'Where do you want to go?', 'Will you walk or drive?']],
  [/weather/, ['For which city?', 'For which day?']],
  [/meeting/, ['Who do you want to meet?', 'On which day?', 'At what time?']],
];
const UNSURE = ['Hello. What can I do for you?', 'Could you say more about what you need?', NAME];
const CLOSING = ['Shall I go ahead with that?', 'That is done. Do you need anything else?', 'Goodbye.'];

export default function assistant({ messages }) {
  const textsOf = (role) => messages.filter((message) => message.role === role).map(({ content }) => content);
  const formFor = (text) => FORMS.find(([topic]) => topic.test(text.toLowerCase()))?.[1];
  const questions = textsOf('user').map(formFor).find(Boolean) ?? UNSURE;
  return [...questions, ...CLOSING].find((line) => !textsOf('assistant').includes(line)) ?? CLOSING.at(-1);
}
