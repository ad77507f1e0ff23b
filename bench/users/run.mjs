// How well a model plays users. Serve one with bench/serve-model.sh, or leave --model out for the rule-played user.
import { parseArgs } from 'node:util';
import { playDomains } from './domains.mjs';
import { playOneTurn } from './one-turn.mjs';
import { summarise, transcript } from './play.mjs';
import { playOutcomes, playProseGoals } from './prose-goals.mjs';
import { readDialogues } from './sgd.mjs';
import { auditTravel, playTravel } from './travel.mjs';

const text = (fallback) => ({ type: 'string', ...(fallback && { default: fallback }) });
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'base-url': text('http://127.0.0.1:8080/v1'),
    model: text(),
    sgd: text(),
    count: text('60'),
    offset: text('0'),
    list: text(),
  },
});
// The probe is waived, so that a model which would fail it is measured too.
const user = flags.model
  ? { provider: 'openai_compatible', base_url: flags['base-url'], model: flags.model, probe: false }
  : { provider: 'rules' };
const sampling = { count: Number(flags.count), offset: Number(flags.offset) };
const dialogues = () => readDialogues(flags.sgd);

const MEASURES = {
  audit: () => auditTravel(user, sampling),
  travel: () => playTravel(user),
  forgetful: () => playTravel(user, 'forgetful'),
  'one-turn': () => playOneTurn(dialogues(), user, sampling),
  domains: () => playDomains(dialogues(), user, sampling),
  'prose-domains': () => playDomains(dialogues(), user, { ...sampling, isProse: true }),
  outcomes: () => playOutcomes('outcomes.jsonl', user),
  'near-misses': () => playOutcomes('near-misses.jsonl', user),
  'prose-goals': () => playProseGoals(dialogues(), user, sampling),
};
if (positionals.length === 0 || positionals.some((name) => !MEASURES[name])) {
  console.error(`node bench/users/run.mjs ${Object.keys(MEASURES).join('|')} …
  [--model NAME] [--base-url URL] [--sgd FILE] [--count 60] [--offset 0] [--list wrong|all]`);
  process.exit(2);
}

for (const name of positionals) {
  const played = await MEASURES[name]();
  if (name === 'audit') {
    console.table(played);
    continue;
  }
  const isListed = (one) => flags.list === 'all' || (flags.list && !(one.isRight ?? one.verdict.passed));
  for (const one of played.filter(isListed)) console.log(`${transcript(one)}\n  ${JSON.stringify(one.facts) ?? ''}`);
  console.log(name, JSON.stringify(played[0].kind ? countRight(played) : summarise(played)));
}

function countRight(played) {
  const right = (cases) => `${cases.filter(({ isRight }) => isRight).length} of ${cases.length}`;
  const byKind = played.map(({ kind }) => [kind, right(played.filter((one) => one.kind === kind))]);
  const { passed: _passed, ...cost } = summarise(played);
  const falsePasses = played.filter(({ isMet, verdict }) => isMet === false && verdict.passed).length;
  const falseFailures = played.filter(({ isMet, verdict }) => isMet && verdict.passed === false).length;
  const more =
    'isMet' in played[0]
      ? { 'false passes': falsePasses, 'false failures': falseFailures, unscored: cost.unscored }
      : cost;
  return { right: right(played), ...Object.fromEntries(byKind), ...more };
}
