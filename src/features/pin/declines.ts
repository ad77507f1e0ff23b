import { readReply } from '../../check/text/reply.ts';
import { shorten } from '../../redact/cut.ts';
import { blankScenario } from '../../run/scoring/logs.ts';
import { describeGoal } from '../../scenario/describe.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { Brief } from '../../user/brief.ts';
import { type Reading, readPlainly } from '../../user/reading.ts';
import type { Exchange } from './exchanges.ts';
import type { ScreenText } from './lines.ts';

/** What an answer asks of a user who knows nothing. */
export function readAnswer(content: string): Reading {
  return readPlainly([{ role: 'assistant', content }], new Brief(blankScenario(''), {}, 1, new Date()));
}

/** A person said no to a question other than "anything else?". A simulated user's no comes from its brief. */
export function isDecline({ after, user }: Exchange): boolean {
  if (user?.source !== 'logged' && user?.source !== 'person') return false;
  return readReply(user.text, [], {}, after) === 'no' && readAnswer(after).question !== '';
}

/**
 * Tells the simulated user what the person turned down. It would otherwise agree once the agent asks in other words,
 * and the agent would be failed for acting on that yes.
 */
export function withDeclines(
  scenario: Scenario,
  exchanges: readonly Exchange[],
  screen: ScreenText = (text) => text,
): Scenario {
  const directions = exchanges.flatMap((exchange, index) => {
    // The user turns down extras, and corrects values against its goal, by itself.
    const { request } = readAnswer(exchange.after);
    const wentOn = exchanges
      .slice(index + 1)
      .some(({ user, after }) => user && readReply(user.text, [], {}, after) === 'yes');
    if (!isDecline(exchange) || request === 'extra' || (wentOn && describeGoal(scenario.goal) !== '')) return [];
    const asked = screen(exchange.after, index, 'after');
    return asked
      ? `If the agent asks this, in any words, say no: "${shorten(asked, 300).toWellFormed()}"`
      : 'If the agent asks whether to go ahead, say no the first time.';
  });
  const instructions = [scenario.instructions ?? [], [...new Set(directions)]].flat().join('\n');
  return instructions ? { ...scenario, instructions } : scenario;
}
