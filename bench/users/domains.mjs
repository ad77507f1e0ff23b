// Whole conversations in three of SGD's services. The agent is correct, so every failure is the simulated user's.
import { formAgent, spell } from './form-agent.mjs';
import { play, sample } from './play.mjs';
import { acts, inWords, NOW } from './sgd.mjs';

const FORMS = {
  ReserveRestaurant: {
    kinds: { restaurant_name: 'name', location: 'name', date: 'date', time: 'time', number_of_seats: 'number' },
    intent: (v) =>
      `I want a table for ${v.number_of_seats} at ${v.restaurant_name} in ${v.location} on ${v.date} at ${v.time}.`,
  },
  BuyEventTickets: {
    kinds: { event_name: 'name', city_of_event: 'name', date: 'date', number_of_seats: 'number' },
    intent: (v) => `I want ${v.number_of_seats} tickets for ${v.event_name} in ${v.city_of_event} on ${v.date}.`,
  },
  TransferMoney: {
    kinds: { recipient_name: 'name', account_type: 'name', transfer_amount: 'number' },
    intent: (v) => `I want to send $${v.transfer_amount} to ${v.recipient_name} from my ${v.account_type} account.`,
  },
};
const PERSONAS = [
  'A nurse between shifts. Curt.',
  'A retired teacher. Formal.',
  'A student. Chatty.',
  'A chef in a hurry.',
];

/** Half of the briefs have their values as facts, and half in the intent. With `isProse`, the intent is the goal. */
export function playDomains(dialogues, user, { count, offset, isProse }) {
  const turns = dialogues.flatMap((dialogue) => dialogue.turns);
  const forms = {};
  const scenarios = Object.entries(FORMS).flatMap(([method, { kinds, intent }]) => {
    const calls = turns.flatMap(({ service_call: call }) => (call?.method === method ? call.parameters : []));
    const own = dialogues.filter((dialogue) => dialogue.turns.some((turn) => turn.service_call?.method === method));
    const slots = Object.entries(kinds).map(([slot, kind]) => {
      const names = [...new Set(calls.map((call) => call[slot]))].sort((a, b) => b.length - a.length);
      return [slot, { kind, names, questions: questionsFor(slot, own) }];
    });
    forms[method] = { slots: Object.fromEntries(slots) };
    return sample(calls, count / 3, offset).map((call, index) => {
      const wanted = Object.fromEntries(Object.keys(kinds).map((slot) => [slot, call[slot]]));
      const spelt = Object.fromEntries(Object.entries(wanted).map(([slot, value]) => [slot, spell(value)]));
      const brief = index % 2 ? { intent: intent(spelt) } : { intent: `I want to ${inWords(method)}.`, facts: spelt };
      const goal = isProse ? { goal: brief.intent, intent: undefined } : { goal: { [method]: wanted } };
      const persona = PERSONAS[(index >> 1) % PERSONAS.length];
      return {
        id: `${method}-${index}`,
        now: NOW,
        persona,
        ...brief,
        ...goal,
        context: { method, wording: index + offset },
      };
    });
  });
  return play(scenarios, formAgent(forms), user);
}

/** What people wrote to ask for this slot alone. */
function questionsFor(slot, dialogues) {
  const asking = dialogues
    .flatMap(({ turns }) => turns)
    .filter(
      (turn) => turn.speaker === 'SYSTEM' && turn.actions.length === 1 && acts(turn, 'REQUEST')[0]?.slot === slot,
    );
  return asking.length > 0 ? asking.map(({ utterance }) => utterance) : [`What is the ${inWords(slot)}?`];
}
