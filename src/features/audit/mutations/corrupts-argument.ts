import { standingWrites } from '../../../check/calls.ts';
import { listFields } from '../../../check/fields.ts';
import { isScalar } from '../../../check/scalar.ts';
import { mentions } from '../../../check/text/mention.ts';
import { nearMiss } from '../../../scenario/near-miss.ts';
import { isObject, type Json } from '../../../util/json.ts';
import { hasOwnWrite } from '../live-writes.ts';
import { changeAnswers, type Mutation, ownCalls } from '../mutation.ts';

/**
 * Corrupts one argument of the last write or, if there is no write, of the last lookup.
 * It picks a value that the user gave, and
 * never looks at the goal, because it would then only find what the goal already checks.
 */
export const corruptsArgument: Mutation = {
  name: 'corrupts_argument',
  runsAgent: true,
  prepare({ history: { calls, exchanges, input }, tools, observes }) {
    const withArguments = calls.filter(({ args, error }) => error === undefined && listFields(args).length > 0);
    const call = standingWrites(withArguments).at(-1) ?? withArguments.at(-1);
    if (!call) return 'no tool call with an argument was seen';
    const isReported = ownCalls(input.events).some(({ name }) => name === call.name);
    // Only the record of such a call can be changed, which reaches neither the agent nor its backend.
    const isOwn = isReported || !Object.hasOwn(tools, call.name);
    if (isOwn && (observes || !call.writes)) return 'the agent runs this tool itself';
    // Such an agent's calls are restored from the record, with their recorded effects.
    if (!isReported && hasOwnWrite(input.events)) return 'the agent would repeat a write with a tool of its own';
    const said = exchanges.map(({ user }) => user).join('\n');
    const fields = listFields(call.args);
    const argument = (fields.find(({ value }) => mentions(said, value)) ?? fields[0])?.name ?? '';

    return (note) => {
      function corrupted(value: Json, key = ''): Json {
        if (Array.isArray(value)) return value.map((item) => corrupted(item, key));
        if (isObject(value))
          return Object.fromEntries(Object.entries(value).map(([k, item]) => [k, corrupted(item, k)]));
        if (key !== argument || !isScalar(value)) return value;
        note(`called ${call?.name} with ${argument} ${nearMiss(value)}, not ${value}`);
        return nearMiss(value);
      }
      const corrupt = <Made extends { name: string; args: Json }>(made: Made): Made =>
        made.name === call.name ? { ...made, args: corrupted(made.args) } : made;
      if (!isReported) return { tool: (made, next) => next(corrupt(made)) };
      return changeAnswers((reply) => ({ ...reply, toolCalls: reply.toolCalls.map(corrupt) }));
    };
  },
};
