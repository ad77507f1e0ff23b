// Derives scenarios from STAR, has a model play them, and sets its messages beside the people's.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { BENCH, folderWith, timeCli } from '../harness.mjs';

const USAGE = `node bench/star/beside-people.mjs DIALOGUES --base-url URL --model NAME
  [--sample 12] [--turns 5] [--concurrency 2] [--prompts FILE] [--examples with|without] [--fit] [--keep FOLDER]`;
const text = (fallback) => ({ type: 'string', ...(fallback && { default: fallback }) });
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'base-url': text(),
    model: text(),
    sample: text('12'),
    turns: text('5'),
    concurrency: text('2'),
    prompts: text(),
    examples: text(),
    keep: text(),
    fit: { type: 'boolean' },
  },
});
if (positionals.length !== 1 || !flags['base-url'] || !flags.model) {
  console.error(USAGE);
  process.exit(2);
}

const dialogues = resolve(positionals[0]);
const turns = Number(flags.turns);
const folder = flags.keep ? resolve(flags.keep) : folderWith();
mkdirSync(join(folder, '.sparring'), { recursive: true });
const sparring = async (...args) => JSON.parse((await timeCli(folder, [...args, '--json'], { codes: [0, 3] })).stdout);

/** Cut to the turn budget. A prose goal becomes one that costs no model call: only the user's words are measured. */
function playable({ goal, constraints = [], interruptions = [], style_examples, ...rest }, withExamples) {
  return {
    ...rest,
    ...(typeof goal === 'string' ? { goal: { finish: {} }, intent: goal } : { goal }),
    constraints: constraints.filter(({ state_at_turn }) => state_at_turn <= turns),
    interruptions: interruptions.filter(({ at_turn }) => at_turn <= turns),
    style_examples: withExamples ? style_examples : undefined,
    max_turns: turns,
  };
}

function row({ count, words, words_after_opening: later, very_short, questions, polite, repeats, variety }) {
  const percent = (share) => (share === null ? null : Math.round(share * 100));
  return {
    messages: count,
    'median words': words.median,
    'after the opening': later.median,
    '90th percentile': words.p90,
    '% very short': percent(very_short),
    '% questions': percent(questions),
    '% polite': percent(polite),
    '% repeats': percent(repeats),
    'distinct in 100': percent(variety),
  };
}

// With --fit, half of the people give the manner, and the other half the scenarios and the figures to compare with.
const files = readdirSync(dialogues).map((name) => join(dialogues, name));
const userOf = (file) => JSON.parse(readFileSync(file, 'utf8')).AnonymizedUserWorkerID;
const users = [...new Set(files.map(userOf))].sort();
const isForFitting = (file) => flags.fit && users.indexOf(userOf(file)) % 2 === 0;
if (flags.fit)
  await sparring('simulated-users', '--fit', (await sparring('runs', 'import', ...files.filter(isForFitting))).run_id);
const people = await sparring('runs', 'import', ...files.filter((file) => !isForFitting(file)));
const { drafts } = await sparring(
  'scenarios',
  'derive',
  people.run_id,
  '--sample',
  flags.sample,
  '--no-model',
  '--verbatim',
);
const scenarios = drafts.map(({ file }) => parse(readFileSync(file, 'utf8')));
const wanted = new Set(scenarios.map(({ origin }) => `${origin.conversation}.json`));
const sources = readdirSync(dialogues).filter((name) => wanted.has(name));
const sampled = await sparring('runs', 'import', ...sources.map((name) => join(dialogues, name)));

copyFileSync(join(BENCH, 'star/assistant.mjs'), join(folder, 'assistant.mjs'));
const simulated_user = {
  provider: 'openai_compatible',
  base_url: flags['base-url'],
  model: flags.model,
  prompts: flags.prompts && resolve(flags.prompts),
  manner: flags.fit && 'manner.yaml',
  probe: false,
};
const project = { scenarios: 'star.json', system: { agent: './assistant.mjs', simulated_user } };
writeFileSync(join(folder, 'sparring.yaml'), JSON.stringify(project));

const rows = {};
for (const examples of flags.examples ? [flags.examples] : ['with', 'without']) {
  writeFileSync(join(folder, 'star.json'), JSON.stringify(scenarios.map((one) => playable(one, examples === 'with'))));
  const run = await sparring('run', '--concurrency', flags.concurrency);
  const beside = async ({ run_id }) => (await sparring('simulated-users', run.run_id, '--real', run_id)).beside_real;
  const { simulated, real, separation } = await beside(people);
  console.error(JSON.stringify({ separation, simulated: simulated.behaviour, real: real.behaviour }));
  rows['all people'] = row(real.messages);
  rows['the sampled people'] = row((await beside(sampled)).real.messages);
  rows[`model ${examples} examples`] = row(simulated.messages);
  console.error(`Endings ${examples} examples: ${JSON.stringify(run.endings)}`);
}
console.table(rows);
