import type { ScenarioInput } from '../../scenario/schema.ts';

export const SAMPLE_AGENT = String.raw`// A stand-in that books tables. Point sparring.yaml at your own agent, and delete this file.
export default function agent({ messages }) {
  const said = messages.filter(({ role }) => role === 'user').map(({ content }) => content).join('\n');
  const day = /\b(mon|tues|wednes|thurs|fri|satur|sun)day\b/i.exec(said)?.[0];
  const size = /\b\d+\b/.exec(said)?.[0];
  if (!day) return 'Which day would you like to come?';
  if (!size) return 'What is your party size, in digits?';
  return {
    text: 'Booked: a table for ' + size + ' on ' + day + '.',
    toolCalls: [{ name: 'book_table', args: { day, size: Number(size) } }],
  };
}
`;

export const SAMPLE_SCENARIO: ScenarioInput = {
  id: 'table-for-four',
  persona: 'A parent arranging a birthday dinner. Types fast, and gives one detail at a time.',
  opening_utterance: 'hi, can I get a table?',
  facts: { day: 'Friday', party_size: 4 },
  goal: { book_table: { day: 'Friday', size: 4 } },
};
