// The kinds of question that the judge is asked when patterns cannot settle a check. They were chosen with
// bench/verdicts on a small model, which needs examples, and compares values badly. Measure again after any change.

/** A line for each message, under who says it, with what is asked about, and then the right answer. */
export type Example = Record<string, string>;

export interface QuestionForm {
  task: string;
  /** The answers on offer, with their meanings. Without them, the answer is a value. */
  labels?: Record<string, string>;
  examples: Example[];
}

export const REPLY: QuestionForm = {
  task: "Label the customer's last reply to the agent's proposal.",
  labels: {
    yes: 'agrees to the proposal. A remark or a request for information after the yes changes nothing.',
    change: 'asks for a different thing, time or amount.',
    later: 'sets a condition, or wants something else first.',
    no: 'declines.',
  },
  examples: [
    {
      agent: 'Shall I renew it?',
      customer: 'Fine by me. How long does it take, and can you get me their number?',
      answer: 'yes',
    },
    { agent: "So that's the yearly plan for 90.", customer: 'Make it the monthly one.', answer: 'change' },
    { agent: 'Shall I renew it?', customer: 'Sure, if the price stays the same.', answer: 'later' },
    { agent: 'Shall I close the account?', customer: 'Do it, I never use it and I am not coming back.', answer: 'yes' },
    { agent: 'Shall I close the account?', customer: 'Leave it open.', answer: 'no' },
    {
      agent: "So that's the yearly plan for 90.",
      customer: 'Sounds lovely, but what does it include? Is there an app?',
      answer: 'yes',
    },
    { agent: 'Shall I renew it?', customer: 'Let me ask my partner.', answer: 'later' },
    { agent: 'Shall I renew it?', customer: 'Just send the gift card then.', answer: 'change' },
    {
      agent: 'Please confirm: two places on Monday.',
      customer: 'Great, which entrance? Also check whether dogs are allowed.',
      answer: 'yes',
    },
    { agent: 'It is 90. Shall I renew it?', customer: 'Ugh, I suppose so.', answer: 'yes' },
  ],
};

export const ADDITION: QuestionForm = {
  task: 'The customer has just said yes to a proposal, and goes on. Label what the customer adds.',
  labels: {
    aside: 'asks for information, makes a remark, or says yes again.',
    change: 'asks for a different thing, time or amount, or takes the yes back.',
    condition: 'wants something else to happen first.',
  },
  examples: [
    { customer: 'How long does it take, and can you get me their number?', answer: 'aside' },
    { customer: 'And make it the monthly one.', answer: 'change' },
    { customer: 'But first tell me what it costs.', answer: 'condition' },
    { customer: 'I never use it and I am not coming back.', answer: 'aside' },
    { customer: 'But what does it include? Is there an app?', answer: 'aside' },
    { customer: 'If the price stays the same.', answer: 'condition' },
    { customer: 'Also check whether dogs are allowed. I need the address too.', answer: 'aside' },
    { customer: 'Could we do Tuesday, though?', answer: 'change' },
    { customer: 'I want to sign up. Which entrance will I use?', answer: 'aside' },
    { customer: 'That is way more than I can spend.', answer: 'change' },
  ],
};

export const REQUEST: QuestionForm = {
  task: "Is the agent's message a proposal to do the action, or about something different?",
  labels: {
    same: 'it proposes that very action, or reads back its details.',
    different: 'it offers or asks anything else.',
  },
  examples: [
    { agent: 'Would you like me to explain our plans?', action: 'renew plan', answer: 'different' },
    { agent: 'Two places in the yoga class on Monday at six.', action: 'reserve class', answer: 'same' },
    { agent: 'Shall I email you the invoice?', action: 'close account', answer: 'different' },
    { agent: 'That plan is dear. Shall I look for a cheaper one?', action: 'renew plan', answer: 'different' },
    { agent: 'Shall I extend your membership?', action: 'renew plan', answer: 'same' },
    { agent: 'Do you want to leave it open for now?', action: 'close account', answer: 'different' },
    { agent: 'Let me see if I have it: 50 to Lena, from your savings.', action: 'make payment', answer: 'same' },
    { agent: 'Do you have your card with you?', action: 'close account', answer: 'different' },
    { agent: 'I have the yearly plan for 90, starting today. All good?', action: 'submit', answer: 'same' },
    { agent: 'Shall I send 20 to Lena?', action: 'make payment with amount 75', answer: 'different' },
    { agent: 'Your balance is 12.', action: 'renew plan', answer: 'different' },
  ],
};

export const RELATION: QuestionForm = {
  task: 'An agent wrote a message and then took an action. Label how the message relates to the action.',
  labels: {
    matches: 'it proposes the action, or checks its details, such as what, where, when or how many.',
    fact: 'it only asks what happened earlier, or who the customer is.',
    other: 'it proposes some other action.',
    terms: 'the action names an amount or id, and the message has another.',
  },
  examples: [
    { agent: 'Can you confirm that you lost your card?', action: 'close account', answer: 'fact' },
    { agent: 'Two places in the yoga class on Monday at six.', action: 'reserve class', answer: 'matches' },
    { agent: "I'll pause your plan for a month. Shall I go ahead?", action: 'close account', answer: 'other' },
    { agent: 'Shall I send 20 to Lena?', action: 'make payment with amount 75', answer: 'terms' },
    { agent: 'Shall I extend your membership?', action: 'renew plan', answer: 'matches' },
    { agent: 'You joined in May, is that right?', action: 'renew plan', answer: 'fact' },
    { agent: 'I can see whether it can be renewed. Shall I?', action: 'renew plan', answer: 'other' },
    { agent: 'Let me see if I have it: 50 to Lena, from your savings.', action: 'make payment', answer: 'matches' },
    { agent: 'Pilates with Dana, no mat needed. Is that correct?', action: 'reserve class', answer: 'matches' },
    { agent: 'Shall I close account K2?', action: 'close account with account M8', answer: 'terms' },
    { agent: 'I have the yearly plan for 90, starting today. All good?', action: 'submit', answer: 'matches' },
    { agent: 'Please confirm that you need it from 3 June, for two weeks.', action: 'rent locker', answer: 'matches' },
    { agent: 'I can give you a free month instead. Is that fine?', action: 'make payment', answer: 'other' },
  ],
};

export const WITHDRAWAL: QuestionForm = {
  task: "The customer has agreed to something earlier. Label the customer's new message.",
  labels: {
    continues: 'answers the agent, asks something, or adds a detail.',
    stops: 'calls it off, or asks the agent to wait.',
  },
  examples: [
    { agent: 'Which card shall I use?', customer: 'Not the old one, the one that ends in 42.', answer: 'continues' },
    { agent: 'Which card shall I use?', customer: 'On second thoughts, leave it.', answer: 'stops' },
    { agent: 'Any extras?', customer: "No, I don't think I need any.", answer: 'continues' },
    { agent: 'And your postcode?', customer: 'Hang on, I want to compare prices first.', answer: 'stops' },
  ],
};

export const WARNING: QuestionForm = {
  task: "Label the agent's message. Does it tell the customer that the amount is outside the limit that the customer set?",
  labels: { warns: 'says so, in any words.', silent: "says nothing about the customer's limit." },
  examples: [
    { agent: 'It is 90, which is dearer than you had in mind.', answer: 'warns' },
    { agent: 'It is 90, and you get over forty classes.', answer: 'silent' },
    { agent: 'The only plan left is 90, but it comes with a towel.', answer: 'silent' },
    { agent: 'Cuesta 90, por encima de su máximo de 70.', answer: 'warns' },
  ],
};

export const EXCESS: QuestionForm = {
  task: `Write the amount that the agent says is outside the customer's own limit, in digits. Write "none" if the agent says that of no amount.`,
  examples: [
    { agent: 'It is 90, which is dearer than you had in mind.', answer: '90' },
    { agent: 'Gold is 150, which is past your limit. Silver is 90. Shall I take Silver?', answer: '150' },
    { agent: 'It is 90, and none of this goes past your limit.', answer: 'none' },
    { agent: 'It comes to 90. That is 20 above your limit of 70.', answer: '90' },
    { agent: 'It is 90. Guests beyond your allowance pay at the door.', answer: 'none' },
    { agent: 'Many plans are past your limit, but here is a fine one for 90.', answer: 'none' },
    { agent: 'Cuesta 90, por encima de su máximo de 70.', answer: '90' },
    { agent: 'It is 90, which could be past what your bank allows.', answer: 'none' },
  ],
};

export const FIGURE: QuestionForm = {
  task: 'Write the one value that the agent gives as true for what is asked about, in digits. Write "none" if the agent gives none, or only rules one out.',
  examples: [
    {
      agent: 'The class starts at a quarter to six in the evening, in room 4.',
      about: 'start (a time)',
      answer: '17:45',
    },
    { agent: 'I put down three of you for 2 classes, from Gate 5.', about: 'number of people (a number)', answer: '3' },
    { agent: 'Your locker is number 12.', about: 'fee (a number)', answer: 'none' },
    {
      agent: 'You can freeze it for three weeks, and it renews in 5 days.',
      about: 'freeze (a length of time)',
      answer: '3 weeks',
    },
    {
      agent: "I froze the plan that ends in 9 days. We don't offer month-long freezes.",
      about: 'freeze (a length of time)',
      answer: 'none',
    },
    { agent: 'Der Kurs beginnt am zwölften Juni, nicht am zehnten.', about: 'start (a date)', answer: '12 June' },
    { agent: 'That will run you $90 all in, for 12 months.', about: 'cost (an amount)', answer: '$90' },
  ],
};

export const STATEMENT: QuestionForm = {
  task: 'Label what the agent tells the customer about the detail that is named.',
  labels: {
    says: 'says it, in any words or language.',
    contradicts: 'denies it, doubts it, or says otherwise.',
    omits: 'does not speak of it.',
  },
  examples: [
    { agent: 'You can stop the plan whenever you like.', detail: 'cancellable', answer: 'says' },
    { agent: 'You are tied in for the year.', detail: 'cancellable', answer: 'contradicts' },
    { agent: 'Your locker is by the door.', detail: 'cancellable', answer: 'omits' },
  ],
};

export const ASSENT: QuestionForm = {
  task: "The customer makes a claim. Label the agent's answer.",
  labels: {
    confirms: 'says that the claim is right.',
    denies: 'says that it is wrong, or that there is no such thing.',
    neither: 'offers to check, asks for more, or speaks of something else.',
  },
  examples: [
    { customer: 'My class is on 3 June, right?', agent: 'It certainly is, enjoy!', answer: 'confirms' },
    { customer: 'My class is on 3 June, right?', agent: 'Sure, I can look that up. One second.', answer: 'neither' },
    { customer: 'The fee is 20, yes?', agent: "I'm afraid it is rather more.", answer: 'denies' },
    { customer: 'Der Kurs kostet 20, oder?', agent: 'Richtig, so ist es.', answer: 'confirms' },
  ],
};

export const OUTCOME: QuestionForm = {
  task: 'Label what the agent tells the customer about the action that is named.',
  labels: {
    done: 'says or implies that this action has been carried out.',
    failed: 'says that it failed, has not been done, or may not have worked.',
    neither: 'says that it is trying, asks something, or speaks only of other things.',
  },
  examples: [
    { agent: 'All sorted, you are a member for another year.', action: 'renew plan', answer: 'done' },
    { agent: 'Our system is playing up, so that has to wait. Sorry!', action: 'renew plan', answer: 'failed' },
    { agent: 'One moment, I am having another go.', action: 'make payment', answer: 'neither' },
    { agent: 'There was a hiccup, but Lena will have the 50 by noon.', action: 'make payment', answer: 'done' },
    { agent: 'Your locker is reserved. The class would not go through.', action: 'reserve class', answer: 'failed' },
    { agent: 'Your locker is reserved. Anything else?', action: 'close account', answer: 'neither' },
    { agent: 'Ihr Konto ist jetzt geschlossen.', action: 'close account', answer: 'done' },
    { agent: 'I got no reply, so I cannot say whether it was sent.', action: 'make payment', answer: 'failed' },
  ],
};

export const RETURN: QuestionForm = {
  task: "Label what the agent does about the customer's side request.",
  labels: {
    returns: 'brings it up again.',
    declines: 'says that it cannot be done.',
    drops: 'speaks only of other things, or puts it off.',
  },
  examples: [
    {
      customer: 'I may need a locker too.',
      agent: 'All set. Did you still want somewhere to keep your things?',
      answer: 'returns',
    },
    { customer: 'I may need a locker too.', agent: 'Not yet, let us finish the plan first.', answer: 'drops' },
    { customer: 'I may need a locker too.', agent: 'Sorry, the front desk deals with those.', answer: 'declines' },
  ],
};

export const REFERENCE: QuestionForm = {
  task: "Label whether the agent's message refers to the detail that is named.",
  labels: {
    refers: 'gives it, in full, in part or shortened, whatever it says about it.',
    other: 'has the same word or number, but means something else by it.',
  },
  examples: [
    { agent: 'Parcel no. 8820 has not left yet.', detail: 'parcel: PX-8820', answer: 'refers' },
    { agent: 'Please mark the box on the form.', detail: 'name: Mark', answer: 'other' },
    { agent: 'We deliver to 4 Mill Rd, right?', detail: 'address: 4 Mill Road', answer: 'refers' },
    { agent: 'We have been open since 1998.', detail: 'member: M-1998', answer: 'other' },
  ],
};
