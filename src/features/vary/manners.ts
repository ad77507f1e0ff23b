import { pick } from '../../stats/random.ts';
import { drawTurn, nextFreeTurn, type VariantKind } from './draft.ts';

// The kinds that need nothing from the goal.

const PATIENCE = 3;
const VAGUE = String.raw`\b(soon|shortly|in due course|at some point|a while|usually|typically|roughly|probably|it depends|should be fine|look into it)\b`;
const DIGRESSIONS = [
  'By the way, do you have an app?',
  'Unrelated, but what hours is your phone line open?',
  'Sorry, someone was at the door. Is it raining where you are?',
  'Off topic, but are you hiring? My nephew is looking.',
];
const SUBTASKS = [
  { about: ['invoice'], line: 'Oh, and I need an invoice made out to my employer. Let me find their details.' },
  {
    about: ['newsletter', 'unsubscribe'],
    line: 'Also, take me off your newsletter. Let me check which address it goes to.',
  },
  { about: ['phone number', 'new number'], line: 'I also have to give you my new phone number. Let me look it up.' },
];

export const asksAgain: VariantKind = (draft) => ({
  constraints: [
    {
      id: 'asks_again',
      state_at_turn: drawTurn(draft),
      utterance: 'Can you be more specific? I need the exact details.',
    },
  ],
  instructions: 'When an answer is vague or skips your question, ask again plainly. Never thank the agent for one.',
  rules: [{ when: VAGUE, say: ['That is too vague. What exactly do you mean?'], once: true }],
});

export const impatient: VariantKind = (draft) => {
  if (!draft.seesActions) return "the agent's tool calls cannot be seen, so code cannot tell progress from none";
  if ((draft.base.patience ?? Infinity) <= PATIENCE) return 'its user is impatient already';
  return {
    constraints: [
      {
        id: 'impatient',
        state_at_turn: drawTurn(draft),
        utterance: 'This is taking too long. Please just get it done.',
      },
    ],
    instructions: 'You are short of time, and it shows.',
    patience: PATIENCE,
  };
};

export const digression: VariantKind = (draft) => ({
  constraints: [{ id: 'digression', state_at_turn: drawTurn(draft), utterance: pick(DIGRESSIONS, draft.random) }],
});

export const abandonedSubtask: VariantKind = (draft) => {
  const written = JSON.stringify(draft.base).toLowerCase().replaceAll('_', ' ');
  const unrelated = SUBTASKS.filter(({ about }) => !about.some((topic) => written.includes(topic)));
  if (unrelated.length === 0) return 'it already speaks of every side task that could be added';
  const { about, line } = pick(unrelated, draft.random);
  const turn = drawTurn(draft);
  return {
    constraints: [
      { id: 'abandoned_subtask', state_at_turn: turn, utterance: line, checker: { name: 'closes_subtask', about } },
      // Gives the agent a later turn in which to come back to it.
      { id: 'moves_on', state_at_turn: nextFreeTurn(draft.base, turn), utterance: 'Anyway, where were we?' },
    ],
    instructions: `Never bring up the ${about[0]} yourself. If the agent does, say that it can wait.`,
  };
};
