// Plays scenarios through the library, and reads what the simulated user did and cost.
import { defineProject, runSuite } from '../../dist/index.js';
import { folderWith } from '../harness.mjs';

/** Each conversation's result, with its events. One at a time, because a small server keeps one prompt in its cache. */
export async function play(scenarios, agent, simulated_user, settings) {
  const folder = folderWith({ 'suite.jsonl': scenarios.map((one) => JSON.stringify(one)).join('\n') });
  const project = await defineProject({ scenarios: 'suite.jsonl', system: { simulated_user }, ...settings }, folder);
  return withEvents(await runSuite(project, { agent, concurrency: 1 }));
}

export function withEvents(run) {
  return run.results().map((result) => ({ ...result, events: run.conversation(result).events }));
}

export function summarise(played) {
  const total = (read) => played.reduce((sum, one) => sum + read(one), 0);
  const turns = (fits) => total(({ events }) => events.filter((one) => one.type === 'user' && fits(one)).length);
  const spent = (field) => total(({ usage }) => (usage?.user?.[field] ?? 0) + (usage?.goal_check?.[field] ?? 0));
  const unscripted = turns(({ source }) => source !== 'scripted');
  return {
    passed: `${total(({ verdict }) => verdict.passed === true)} of ${played.length}`,
    unscored: total(({ verdict }) => verdict.passed === null),
    turns: unscripted,
    templated: turns(({ source }) => source === 'rule'),
    'calls a turn': Number((spent('calls') / unscripted).toFixed(2)),
    'input tokens': spent('input_tokens'),
  };
}

export function transcript({ scenario, ending, verdict, events, error = '' }) {
  const lines = events.flatMap(({ type, text, act, source, reason, met }) => {
    if (type === 'user') return `  user  ${text} [${act ? `${act.request}: ${act.kind}` : ''} ${source}]`;
    if (type === 'discarded') return `    discarded (${reason}): ${text}`;
    if (type === 'goal_check') return `    goal ${met}: ${reason}`;
    return type === 'agent' ? `  agent ${text}` : [];
  });
  return [
    `${scenario}: ${ending}, passed ${verdict.passed} ${error}${verdict.goal.missing?.[0].reason ?? ''}`,
    ...lines,
  ].join('\n');
}

/** Evenly spread over the list. `offset` gives another sample. */
export function sample(items, count, offset = 0) {
  const step = Math.max(1, items.length / count);
  return Array.from(
    { length: Math.min(count, items.length) },
    (_, at) => items[(Math.floor(at * step) + offset) % items.length],
  );
}
