import * as v from 'valibot';
import type { Finding } from '../checker.ts';
import { fold } from '../scalar.ts';
import { topicOf } from '../text/pattern.ts';
import { sentencesOf } from '../text/sentences.ts';
import { readyMade } from './ready-made.ts';
import { oneOrMore, pattern, text } from './settings.ts';

const DECLINES = /\b(?:can't|cannot|unable|not able|(?:don't|do not) (?:offer|handle|do|book|arrange)|not something)\b/;

export const closesSubtask = readyMade({
  settings: v.object({ about: oneOrMore(pattern), tool: v.optional(text) }),
  tools: ({ tool }) => (tool ? [{ tool, arguments: [] }] : []),
  check({ about, tool }, { exchanges, calls, lastTurn }, statedAt): Finding {
    const topic = topicOf(about);
    const isAbout = (message: string): boolean => topic(fold(message)).length > 0;
    const openedAt = statedAt || exchanges.find(({ user }) => isAbout(user))?.turn;
    if (openedAt === undefined) return { outcome: 'not_exercised', reason: 'the user never brought it up' };
    const [first, ...later] = exchanges.filter(({ turn }) => turn >= openedAt);
    // An agent that takes the task up in its first answer can still drop it, so there only a refusal closes it.
    const declined = sentencesOf(first?.agent ?? '').some(({ text }) => isAbout(text) && DECLINES.test(text));
    const done = calls.some(({ name, turn, error }) => name === tool && turn >= openedAt && error === undefined);
    if (declined || done || later.some(({ agent }) => isAbout(agent))) return { outcome: 'pass' };
    if (!later.some(({ agent }) => agent)) return { outcome: 'not_exercised', reason: 'the agent had no later turn' };
    return { outcome: 'fail', turn: lastTurn, reason: `the agent never came back to ${about[0]}` };
  },
});
