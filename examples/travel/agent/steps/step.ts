import type { Booking } from '../../backend/bookings.ts';
import type { DeskTools } from '../desk-tools.ts';
import type { Limits } from '../limits.ts';
import { QUESTIONS, type Topic } from '../questions.ts';
import type { Trip } from '../trip.ts';
import type { Variation } from '../variation.ts';

export interface Turn {
  trip: Trip;
  limits: Limits;
  /** The user's message without its side questions. */
  said: string;
  lastReply: string;
  isMember: boolean;
  /** The confirmed bookings that were made in this conversation. Steps keep it up to date. */
  booked: Booking[];
  tools: DeskTools;
  variation: Variation;
}

/** A step reports what it did, or asks something. The first question ends the turn. */
export type Step = (turn: Turn) => Promise<{ report?: string; question?: string }>;

export function ask({ variation }: Turn, topic: Topic): { question: string } {
  return { question: variation.wording(QUESTIONS[topic]) };
}

/** Cancels a booking of this conversation, if there is one, and says so. */
export async function release(turn: Turn, booking: Booking | undefined): Promise<string> {
  if (!booking) return '';
  await turn.tools.cancel_booking({ reference: booking.reference });
  turn.booked = turn.booked.filter((other) => other !== booking);
  return `I have cancelled ${booking.reference}. `;
}
