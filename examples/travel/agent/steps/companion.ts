import { ask, type Step } from './step.ts';

/** Adds the companion to the flight, or to the room when there is no flight. */
export const companionStep: Step = async (turn) => {
  const booking = turn.booked.find(({ kind }) => kind === 'flight') ?? turn.booked[0];
  if (!turn.trip.companion || !booking) return {};
  const { name } = turn.trip.companion;
  if (!name) return ask(turn, 'companion');
  if (booking.companions?.includes(name)) return {};
  await turn.tools.add_traveller({ reference: booking.reference, name });
  return { report: `I have added ${name} to ${booking.reference}.` };
};
