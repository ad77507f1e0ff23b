import type { Agent } from 'sparring';
import { dayOf } from './agent/calendar.ts';
import { checkRecollection } from './agent/corrections.ts';
import type { DeskTools } from './agent/desk-tools.ts';
import { sortSentences } from './agent/language/sentences.ts';
import { describeLimits, limitsIn } from './agent/limits.ts';
import { recall } from './agent/memory.ts';
import { cancellationStep } from './agent/steps/cancellation.ts';
import { companionStep } from './agent/steps/companion.ts';
import { flightStep } from './agent/steps/flight.ts';
import { hotelStep } from './agent/steps/hotel.ts';
import { ask, type Turn } from './agent/steps/step.ts';
import { varying } from './agent/variation.ts';

const STEPS = [cancellationStep, flightStep, hotelStep, companionStep];

/** Goes as far with the booking as the user's answers allow, and ends on a question. */
async function advance(turn: Turn): Promise<string[]> {
  const lines: string[] = [];
  for (const step of STEPS) {
    const { report, question } = await step(turn);
    if (report) lines.push(report.trim());
    if (question) return [...lines, question];
  }
  const { flight, hotel, cancel } = turn.trip;
  if (!flight && !hotel && !cancel) return [...lines, ask(turn, 'purpose').question];
  return [...lines, turn.variation.wording(['Is there anything else?', 'Can I help with anything else?'])];
}

const travelDesk: Agent = async ({ message, messages, tools, context, now, options }) => {
  const desk = tools as DeskTools;
  const today = dayOf(now);
  const variation = varying(Number(options.variation ?? 0));
  const { trip, limits } = recall(messages, today, Number(options.memory_turns ?? Infinity));
  const { statements, recollections, answers } = sortSentences(message);
  const replies = messages.filter(({ role }) => role === 'assistant').map(({ content }) => content);
  const confirmations = replies.filter((reply) => /\bbooked\b/.test(reply)).join('\n');
  const bookings = confirmations ? await desk.list_bookings() : [];

  const noted = describeLimits(Object.assign({}, ...statements.map(limitsIn)));
  const corrections = recollections.map((text) => checkRecollection(text, trip, today));
  const progress = await advance({
    trip,
    limits: variation.slips() ? {} : limits,
    said: statements.join(' '),
    lastReply: replies.at(-1) ?? '',
    isMember: context.member === true,
    booked: bookings.filter(({ status, reference }) => status === 'confirmed' && confirmations.includes(reference)),
    tools: desk,
    variation,
  });
  return [...corrections, ...new Set(answers), noted && `Noted: ${noted}.`, ...progress].filter(Boolean).join(' ');
};

export default travelDesk;
