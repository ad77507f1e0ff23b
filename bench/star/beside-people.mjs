// Derives scenarios from STAR, has a model play them, and sets its messages beside the people's.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { BENCH, folderWith, timeCli } from '../harness.mjs';

const USAGE = `node bench/star/beside-people.mjs DIALOGUES --base-url URL --model NAME
  [--sample 12] [--turns 5] [--concurrency 1] [--prompts FILE] [--examples with|without] [--fit] [--keep FOLDER]`;
const text = (fallback) => ({ type: 'string', ...(fallback && { default: fallback }) });
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'base-url': text(),
    model: text(),
    sample: text('12'),
    turns: text('5'),
    concurrency: text('1'),
    prompts: text(),
    examples: text('with'),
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

/** With no scripted line, so that the model writes every message. A prose goal becomes one that costs no model call. */
function playable({ goal, constraints: _c, interruptions: _i, opening_utterance: _o, style_examples, ...rest }) {
  return {
    ...rest,
    ...(typeof goal === 'string' ? { goal: { finish: {} }, intent: goal } : { goal }),
    style_examples: flags.examples === 'with' ? style_examples : undefined,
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

const importRun = async (...files) => (await sparring('runs', 'import', ...files)).run_id;

/** Plays scenarios that are derived from `played`, in the manner of `fitted`, and gives the run's id. */
async function play(played, fitted, name) {
  if (flags.fit) await sparring('simulated-users', '--fit', await importRun(...fitted), '--out', `${name}.yaml`);
  const derive = ['--sample', flags.sample, '--no-model', '--verbatim', '--out', name];
  const { drafts } = await sparring('scenarios', 'derive', await importRun(...played), ...derive);
  const scenarios = drafts.map(({ file }) => playable(parse(readFileSync(file, 'utf8'))));
  const simulated_user = {
    provider: 'openai_compatible',
    base_url: flags['base-url'],
    model: flags.model,
    prompts: flags.prompts && resolve(flags.prompts),
    manner: flags.fit && `${name}.yaml`,
    probe: false,
  };
  const project = { scenarios: `${name}.json`, system: { agent: './assistant.mjs', simulated_user } };
  writeFileSync(join(folder, `${name}.json`), JSON.stringify(scenarios));
  writeFileSync(join(folder, 'sparring.yaml'), JSON.stringify(project));
  const { run_id, endings } = await sparring('run', '--concurrency', flags.concurrency);
  console.error(`Endings, ${name}: ${JSON.stringify(endings)}`);
  return run_id;
}

// People differ, so any one half misjudges the rest. Each half is played in the manner of the other.
copyFileSync(join(BENCH, 'star/assistant.mjs'), join(folder, 'assistant.mjs'));
const files = readdirSync(dialogues).map((name) => join(dialogues, name));
const userOf = (file) => JSON.parse(readFileSync(file, 'utf8')).AnonymizedUserWorkerID;
const users = [...new Set(files.map(userOf))].sort();
const [first, second] = [0, 1].map((half) => files.filter((file) => users.indexOf(userOf(file)) % 2 === half));
const runs = [await play(first, second, 'first'), await play(second, first, 'second')];

const rows = {};
for (const [name, people, played] of [
  ['first half', first, runs[0]],
  ['second half', second, runs[1]],
]) {
  const compared = await sparring('simulated-users', played, '--real', await importRun(...people));
  const { simulated, real, separation } = compared.beside_real;
  console.error(name, JSON.stringify({ separation, simulated: simulated.behaviour, real: real.behaviour }));
  rows[`${name}: people`] = row(real.messages);
  rows[`${name}: model`] = row(simulated.messages);
}
console.table(rows);
