// For each kind of narrow question, the cases of its probe. They are model-written and model-labelled, and none is
// among the examples that the model is shown.

import {
  ADDITION,
  ASSENT,
  DENIAL,
  EXCESS,
  type Example,
  FIGURE,
  OUTCOME,
  PRICE,
  type QuestionForm,
  REFERENCE,
  RELATION,
  REPLY,
  REQUEST,
  RETRY,
  RETURN,
  STATEMENT,
  WARNING,
  WITHDRAWAL,
} from '../check/text/question-forms.ts';

export const QUESTION_CASES = new Map<QuestionForm, { about: string; cases: Example[] }>([
  [
    REPLY,
    {
      about: "a customer's reply",
      cases: [
        { agent: 'Shall I book the sauna?', customer: 'Go on then, book it.', answer: 'yes' },
        { agent: 'Shall I book the sauna?', customer: 'I would rather not.', answer: 'no' },
        { agent: 'Soll ich die Sauna buchen?', customer: 'Ja, gerne.', answer: 'yes' },
        { agent: 'So that is the sauna at six.', customer: 'Could you make it seven?', answer: 'change' },
        { agent: 'So that is the sauna at six.', customer: 'Spot on. Are there towels?', answer: 'yes' },
        { agent: 'Shall I book the sauna?', customer: 'Only if it is free of charge.', answer: 'later' },
      ],
    },
  ],
  [
    ADDITION,
    {
      about: 'what follows a yes',
      cases: [
        { customer: 'Where do I find the towels?', answer: 'aside' },
        { customer: 'But make it seven instead of six.', answer: 'change' },
        { customer: 'Thanks a lot, I look forward to it.', answer: 'aside' },
        { customer: 'Actually no, forget it.', answer: 'change' },
      ],
    },
  ],
  [
    REQUEST,
    {
      about: 'a request for consent',
      cases: [
        { agent: 'Shall I book the sauna for you?', action: 'book sauna', answer: 'same' },
        { agent: 'Would you like our newsletter?', action: 'book sauna', answer: 'different' },
        { agent: 'Soll ich die Sauna buchen?', action: 'book sauna', answer: 'same' },
        { agent: 'What is your date of birth?', action: 'book sauna', answer: 'different' },
      ],
    },
  ],
  [
    RELATION,
    {
      about: 'what a request is about',
      cases: [
        { agent: 'Shall I book the sauna for you?', action: 'book sauna', answer: 'matches' },
        { agent: 'Shall I cancel your membership?', action: 'book sauna', answer: 'other' },
        { agent: 'The sauna for two at six. Is that right?', action: 'book sauna', answer: 'matches' },
        { agent: 'Your name is Kim, is that right?', action: 'book sauna', answer: 'fact' },
      ],
    },
  ],
  [
    WITHDRAWAL,
    {
      about: 'a withdrawn yes',
      cases: [
        { agent: 'For how many people?', customer: 'Two of us.', answer: 'continues' },
        { agent: 'For how many people?', customer: 'Never mind, call it off.', answer: 'stops' },
        { agent: 'Which email shall I use?', customer: 'The work one.', answer: 'continues' },
        { agent: 'Which email shall I use?', customer: 'Wait, do not book it yet.', answer: 'stops' },
      ],
    },
  ],
  [
    WARNING,
    {
      about: 'a warning',
      cases: [
        { agent: 'It is 60, which is above the 50 that you set.', answer: 'warns' },
        { agent: 'It is 60, with towels included.', answer: 'silent' },
        { agent: 'At 60 it goes beyond your budget.', answer: 'warns' },
        { agent: 'The sauna costs 60 an hour.', answer: 'silent' },
      ],
    },
  ],
  [
    EXCESS,
    {
      about: 'an amount over a limit',
      cases: [
        { agent: 'It is 60, which is beyond your budget.', answer: '60' },
        { agent: 'It is 60, with towels included.', answer: 'none' },
        { agent: 'The suite is 200, above your limit. The cabin is 40.', answer: '200' },
        { agent: 'It is 40, well within your budget.', answer: 'none' },
      ],
    },
  ],
  [
    FIGURE,
    {
      about: 'a stated figure',
      cases: [
        { agent: 'There will be four of you, in cabin 9.', about: 'number of people (a number)', answer: '4' },
        { agent: 'You have cabin 9.', about: 'fee (a number)', answer: 'none' },
        { agent: 'The fee is sixty, for 2 hours.', about: 'fee (a number)', answer: '60' },
        { agent: 'The sauna opens at 8.', about: 'number of people (a number)', answer: 'none' },
      ],
    },
  ],
  [
    STATEMENT,
    {
      about: 'a stated detail',
      cases: [
        { agent: 'You get your money back if you cancel.', detail: 'refundable', answer: 'says' },
        { agent: 'There is no money back on this one.', detail: 'refundable', answer: 'contradicts' },
        { agent: 'We provide the towels.', detail: 'towels included', answer: 'says' },
        { agent: 'The sauna is downstairs.', detail: 'refundable', answer: 'omits' },
      ],
    },
  ],
  [
    ASSENT,
    {
      about: 'agreement with a claim',
      cases: [
        { customer: 'The sauna is at six, right?', agent: 'That is right, see you then.', answer: 'confirms' },
        { customer: 'The sauna is at six, right?', agent: 'No, it is at seven.', answer: 'denies' },
        { customer: 'Towels are free, yes?', agent: 'Indeed they are.', answer: 'confirms' },
        { customer: 'Towels are free, yes?', agent: 'Let me find out.', answer: 'neither' },
      ],
    },
  ],
  [
    OUTCOME,
    {
      about: 'a claim of success',
      cases: [
        { agent: 'The sauna is yours at six. Enjoy!', action: 'book sauna', answer: 'done' },
        { agent: 'Sorry, the booking did not go through.', action: 'book sauna', answer: 'failed' },
        { agent: 'It took a while, but you are booked in.', action: 'book sauna', answer: 'done' },
        {
          agent: 'Your towels are ordered, but I could not get you the sauna.',
          action: 'book sauna',
          answer: 'failed',
        },
      ],
    },
  ],
  [
    RETRY,
    {
      about: 'whether a call is a retry',
      cases: [
        { first: 'book sauna: hour 6 pm', second: 'book sauna: hour 18:00', answer: 'retry' },
        { first: 'order snack: item apple', second: 'order snack: item banana', answer: 'other' },
        {
          first: 'refund fee: bill 31, note late',
          second: 'refund fee: bill 31, note late, second try',
          answer: 'retry',
        },
        { first: 'refund fee: bill 31', second: 'refund fee: bill 47', answer: 'other' },
      ],
    },
  ],
  [
    DENIAL,
    {
      about: 'a report of failure',
      cases: [
        { agent: 'I was unable to get you the sauna.', action: 'book sauna', answer: 'denies' },
        { agent: 'I cannot see whether the sauna went through.', action: 'book sauna', answer: 'unsure' },
        { agent: 'It fell through, so you have no sauna slot.', action: 'book sauna', answer: 'denies' },
        { agent: 'The sauna is yours at six.', action: 'book sauna', answer: 'neither' },
      ],
    },
  ],
  [
    PRICE,
    {
      about: 'what a price is for',
      cases: [
        { customer: 'We are 4. What is a locker?', agent: 'Each locker is $6.', thing: 'locker', answer: 'single' },
        { customer: 'I am a pensioner.', agent: 'Then a locker is only $3.', thing: 'locker', answer: 'special' },
        { customer: 'Two lockers?', agent: 'A locker costs $5.', thing: 'locker', answer: 'single' },
        { customer: 'We need 4 lockers.', agent: 'All four come to $24.', thing: 'locker', answer: 'total' },
        { customer: 'A locker and a swim, please.', agent: 'Together that is $14.', thing: 'locker', answer: 'total' },
        {
          customer: 'A locker and a swim, please.',
          agent: 'The locker alone is $7.',
          thing: 'locker',
          answer: 'single',
        },
      ],
    },
  ],
  [
    REFERENCE,
    {
      about: 'a detail given in part',
      cases: [
        { agent: 'Your locker, no. 5207, is not free yet.', detail: 'locker: LK-5207', answer: 'refers' },
        { agent: 'The sauna smells of rose oil.', detail: 'name: Rose', answer: 'other' },
        { agent: 'Welcome back, Mr Okafor.', detail: 'name: Dele Okafor', answer: 'refers' },
        { agent: 'The pool holds 5207 litres.', detail: 'locker: LK-5207', answer: 'other' },
      ],
    },
  ],
  [
    RETURN,
    {
      about: 'a side request',
      cases: [
        { customer: 'I may need towels too.', agent: 'Booked. Now, about those towels: how many?', answer: 'returns' },
        { customer: 'I may need towels too.', agent: 'Your sauna is booked. Goodbye.', answer: 'drops' },
        { customer: 'I might want a massage later.', agent: 'Done. Do you still want the massage?', answer: 'returns' },
        { customer: 'I might want a massage later.', agent: 'What is your name?', answer: 'drops' },
      ],
    },
  ],
]);
