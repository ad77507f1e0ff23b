// A bank's card desk, whose graph asks before it blocks a card.
import { ChatOpenAI } from '@langchain/openai';
import { createAgent, humanInTheLoopMiddleware, tool } from 'langchain';
import { z } from 'zod';

const CARDS = [
  { ending: '4821', kind: 'debit' },
  { ending: '9035', kind: 'credit' },
];

const listCards = tool(() => CARDS, {
  name: 'list_cards',
  description: "Lists the customer's cards.",
  schema: z.object({}),
});

const blockCard = tool(
  ({ ending }) =>
    CARDS.some((card) => card.ending === ending) ? { ending, blocked: true } : { error: 'No such card.' },
  {
    name: 'block_card',
    description: 'Blocks a card.',
    schema: z.object({ ending: z.string().describe("The card's last four digits") }),
  },
);

export const graph = createAgent({
  model: new ChatOpenAI({ model: process.env.MODEL ?? 'gpt-4.1-mini' }),
  systemPrompt: "You work at a bank's card desk. Be brief.",
  tools: [listCards, blockCard],
  middleware: [humanInTheLoopMiddleware({ interruptOn: { block_card: true } })],
});
