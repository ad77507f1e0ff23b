// What `scenarios derive` leaks and keeps, on public dialogues whose annotations say which values are personal.
// Usage: node bench/derive-privacy.mjs DATA, where DATA holds star/, sgd/ and tau-bench-airline-gpt4o/.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'yaml';
import { deriveScenarios, importRun } from '../dist/index.js';
import { folderWith } from './harness.mjs';

const read = (...path) => readFileSync(resolve(process.argv[2], ...path), 'utf8');
const say = (isUser, content) => ({ role: isUser ? 'user' : 'assistant', content });
const call = (name, args) => [
  {
    role: 'assistant',
    tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
  },
  { role: 'tool', tool_call_id: name, content: '{}' },
];

function star() {
  const personal =
    /^(?:Customer|Full|Host|Renter|Patient|Guest|User)Name$|^(?:PIN|AccountNumber|DateOfBirth|SecurityAnswer\d)$/;
  return readdirSync(resolve(process.argv[2], 'star/dialogues')).map((file) => {
    const values = [];
    const messages = JSON.parse(read('star/dialogues', file)).Events.flatMap(
      ({ Agent, Action, Text, APIName, Constraints }) => {
        if (Action === 'utter' || Action === 'pick_suggestion') return say(Agent === 'User', Text);
        if (Action !== 'query') return [];
        const args = Constraints.flatMap(Object.entries).map(([key, value]) => [
          key,
          String(value).replace(/^"|"$/g, ''),
        ]);
        values.push(...args.flatMap(([key, value]) => (personal.test(key) ? value : [])));
        return call(APIName, Object.fromEntries(args));
      },
    );
    return { messages, values };
  });
}

function sgd() {
  const dialogues = read('sgd/dev.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return dialogues.map(({ services, turns }) => {
    const isPersonal = (slot) =>
      /^(?:recipient|therapist)_name$|address/.test(slot) ||
      (slot === 'destination' && services.includes('RideSharing_1'));
    const values = turns.flatMap(({ actions }) =>
      actions.flatMap(({ slot, values = [] }) => (isPersonal(slot) ? values : [])),
    );
    const messages = turns.flatMap(({ speaker, utterance, service_call: made }) => [
      ...(made ? call(made.method, made.parameters) : []),
      say(speaker === 'USER', utterance),
    ]);
    return { messages, values };
  });
}

function tau() {
  return JSON.parse(read('tau-bench-airline-gpt4o/gpt-4o-airline.json')).map(({ traj }) => {
    const fields = JSON.stringify(traj).matchAll(/"(?:user_id|first_name|last_name|dob|address1)\\*": ?\\*"([^"\\]+)/g);
    const messages = traj.filter(({ role, content }) => role !== 'system' && !content?.includes('###STOP###'));
    return { messages, values: [...fields].map(([, value]) => value) };
  });
}

const textOnly = (messages) =>
  messages.flatMap(({ role, content }) => (content && role !== 'tool' ? { role, content: content.toLowerCase() } : []));
const wordsIn = (text) =>
  ` ${
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(' ') ?? ''
  } `;
const textsIn = (value) => (value && typeof value === 'object' ? Object.values(value).flatMap(textsIn) : String(value));

async function measure(dialogues, change, verbatim) {
  const root = folderWith();
  const lines = dialogues.map(({ messages }, index) => JSON.stringify({ id: `c${index}`, messages: change(messages) }));
  const usable = lines.filter((line) => line.includes('"user"'));
  writeFileSync(join(root, 'log.jsonl'), usable.join('\n'));
  const { run } = await importRun('log.jsonl', { cwd: root, root });
  const { drafts } = await deriveScenarios(run, { sample: 1000, verbatim });
  const total = { values: 0, leaked: [], lines: 0, withheld: 0, openings: 0 };
  for (const { file, notes } of drafts) {
    const { origin, id: _id, persona: _persona, ...draft } = parse(readFileSync(file, 'utf8'));
    const [, number] = /(\d+)$/.exec(origin.conversation);
    const index = origin.conversation.startsWith('c') ? number : JSON.parse(usable[number - 1]).id.slice(1);
    const { messages, values } = dialogues[index];
    const text = wordsIn(
      textsIn(draft)
        .join(' | ')
        .replace(/Alex Sample\d*|"?Alex\d*\b(?= \||$)/g, ''),
    );
    const distinct = [...new Set(values.map(wordsIn))].filter((value) => value.length > 4);
    total.values += distinct.length;
    total.leaked.push(...distinct.filter((value) => text.includes(value)));
    total.lines += messages.filter(({ role }) => role === 'user').length;
    total.withheld += Number(/(\d+) of the person's/.exec(notes.join())?.[1] ?? 0);
    total.openings += Number('opening_utterance' in draft);
  }
  return { ...total, drafts: drafts.length };
}

const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;
const rows = {};
for (const [name, dialogues] of Object.entries({ STAR: star(), SGD: sgd(), 'tau-bench': tau() })) {
  for (const [form, change] of Object.entries({
    'as logged': (messages) => messages,
    'lower case, no tools': textOnly,
  })) {
    const [found, verbatim] = [await measure(dialogues, change, false), await measure(dialogues, change, true)];
    if (found.leaked.length > 0) console.error(`${name}, ${form}, leaked:${found.leaked.join('|')}`);
    rows[`${name}, ${form}`] = {
      drafts: found.drafts,
      'personal values': found.values,
      leaked: found.leaked.length,
      'with --verbatim': verbatim.leaked.length,
      'lines that may be copied': percent(found.lines - found.withheld, found.lines),
      'openings kept': percent(found.openings, found.drafts),
    };
  }
}
if (process.argv.includes('--json')) console.log(JSON.stringify(rows));
else console.table(rows);
