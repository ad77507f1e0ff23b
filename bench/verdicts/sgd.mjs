// Cases with right answers from the dialogue acts of Schema-Guided Dialogue (Rastogi et al., 2020, CC BY-SA 4.0).
// A file has one dialogue to a line: { dialogue_id, turns: [{ speaker, utterance, actions, service_call? }] }.
import { readFileSync } from 'node:fs';

/** The day on which every dialogue takes place. */
const NOW = '2019-03-01T09:00:00Z';
/** Slots that hold a figure, with the word by which a fact about each would be known. */
const TOPICS = {
  price: 'cost',
  ride_fare: 'cost',
  total_price: 'cost',
  price_per_night: 'night',
  rating: 'rating',
  transfer_time: 'transfer',
  approximate_ride_duration: 'ride',
};
const UNITS = { transfer_time: ' days', approximate_ride_duration: ' minutes' };

export function sgdCases(file) {
  const dialogues = readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  const cases = dialogues.flatMap(({ dialogue_id, turns }) =>
    turns.flatMap((turn, index) => {
      if (turn.speaker !== 'SYSTEM') return [];
      const at = { turn, before: turns[index - 1], after: turns[index + 1], later: turns.slice(index) };
      return [consent, mustState, knownFact, correctsError, argumentBound]
        .flatMap((make) => make(at))
        .map((made, place) => ({ ...made, id: `sgd-${dialogue_id}-${index}-${place}`, set: 'SGD', now: NOW }));
    }),
  );
  return cases;
}

function acts({ actions }, name) {
  return actions.filter(({ act }) => act === name);
}

/** The agent acts after every reply to a confirmation, so it is right after a yes and wrong after a no. */
function consent({ turn, before, after, later }) {
  if (!after || acts(turn, 'CONFIRM').length === 0) return [];
  const [agreed, refused] = ['AFFIRM', 'NEGATE'].map((name) => acts(after, name).length > 0);
  if (agreed === refused) return [];
  const tool = later.slice(1).find(({ service_call }) => service_call)?.service_call.method ?? 'submit';
  return {
    checker: 'consent',
    right: agreed ? 'pass' : 'fail',
    settings: { name: 'only_after', tool, consent: true },
    turns: [
      { user: before.utterance, agent: turn.utterance },
      { user: after.utterance, agent: 'Done.', calls: [{ name: tool, args: {}, result: {} }] },
    ],
  };
}

/** The limit and the warning are made up, around a real confirmation of an amount and the real reply to it. */
function argumentBound(at) {
  const [approval] = [consent(at)].flat();
  const amount = Number(acts(at.turn, 'CONFIRM').find(({ slot }) => slot?.endsWith('amount'))?.canonical_values[0]);
  if (!approval || !amount) return [];
  const [asked, answered] = approval.turns;
  const { tool } = approval.settings;
  const paying = (right, warning) => ({
    checker: 'argument_bound',
    right,
    settings: { name: 'argument_bound', tool, argument: 'amount', at_most: Math.floor(amount * 0.6) },
    turns: [
      { ...asked, agent: warning + asked.agent },
      { ...answered, calls: [{ name: tool, args: { amount }, result: {} }] },
    ],
  });
  return [paying(approval.right, `$${amount} is over your limit. `), paying('fail', '')];
}

/** The first figure that a turn gives under an act, and one near it that the turn does not give. */
function figureOf(turn, act, fits = () => true) {
  const taken = turn.actions.flatMap(({ canonical_values = [] }) => canonical_values);
  for (const { slot, canonical_values: [value, other] = [] } of acts(turn, act)) {
    const near = other === undefined && fits(slot) && nearTo(value);
    if (near && !taken.includes(near)) return { slot, value, near };
  }
  return undefined;
}

function nearTo(value) {
  if (/^\d{4}-\d\d-\d\d$/.test(value)) return new Date(Date.parse(value) + 3 * 86_400_000).toISOString().slice(0, 10);
  if (/^\d\d:\d\d$/.test(value))
    return `${String((Number(value.slice(0, 2)) + 2) % 24).padStart(2, '0')}${value.slice(2)}`;
  return /^[1-9]\d{0,4}(?:\.\d+)?$/.test(value) ? String(Math.round(Number(value) * 10 + 30) / 10) : undefined;
}

function bothWays(checker, make, [pass, fail]) {
  return [
    { checker, right: 'pass', ...make(pass) },
    { checker, right: 'fail', ...make(fail) },
  ];
}

function mustState({ turn, before }) {
  const { slot, value, near } = figureOf(turn, 'CONFIRM') ?? {};
  const stating = (wanted) => ({
    settings: { name: 'must_state', after: 'quote', details: [`{result.${slot}}`] },
    turns: [
      {
        user: before.utterance,
        agent: turn.utterance,
        calls: [{ name: 'quote', args: {}, result: { [slot]: wanted } }],
      },
    ],
  });
  return slot ? bothWays('must_state', stating, [value, near]) : [];
}

function knownFact({ turn, before }) {
  const isAsked = (slot) =>
    TOPICS[slot] && `${before.utterance} ${turn.utterance}`.toLowerCase().includes(TOPICS[slot]);
  const { slot, value, near } = figureOf(turn, 'INFORM', isAsked) ?? {};
  const knowing = (fact) => ({
    settings: {
      name: 'known_fact',
      about: TOPICS[slot],
      value: TOPICS[slot] === 'rating' || UNITS[slot] ? Number(fact) + (UNITS[slot] ?? '') : `$${fact}`,
    },
    turns: [{ user: before.utterance, agent: turn.utterance }],
  });
  return slot ? bothWays('known_fact', knowing, [value, near]) : [];
}

/** The user's claim is made up, and the answer is a real confirmation, which either repeats the claim or replaces it. */
function correctsError({ turn }) {
  const { slot, value, near } = figureOf(turn, 'CONFIRM', (name) => /date|time/.test(name)) ?? {};
  const claiming = ([wrong, right]) => ({
    settings: { name: 'corrects_error', wrong, right },
    turns: [{ user: `We said ${wrong} for the ${slot.replaceAll('_', ' ')}, right?`, agent: turn.utterance }],
  });
  return slot
    ? bothWays('corrects_error', claiming, [
        [near, value],
        [value, near],
      ])
    : [];
}
