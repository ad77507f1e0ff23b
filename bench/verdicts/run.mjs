// How often verdicts are wrong: node bench/verdicts/run.mjs [--sgd FILE] [--judge-url URL --judge-model NAME] [--list]
import { parseArgs } from 'node:util';
import { playAgents } from './agents.mjs';
import { sgdCases } from './sgd.mjs';
import { phrasings, playWords, traps } from './words.mjs';

const text = { type: 'string' };
const { values } = parseArgs({
  options: { sgd: text, 'judge-url': text, 'judge-model': text, list: { type: 'boolean' } },
});
const judge = values['judge-url'] && {
  provider: 'openai_compatible',
  probe: false,
  base_url: values['judge-url'],
  model: values['judge-model'],
};

const words = await playWords([...phrasings(), ...traps(), ...(values.sgd ? sgdCases(values.sgd) : [])], judge);
// No model has a part in the agents' verdicts.
const played = [...(judge ? [] : await playAgents()), ...words];

const groups = new Map();
for (const one of played) {
  const name = `${one.set} | ${['SGD', 'Phrasings'].includes(one.set) ? `\`${one.checker}\`` : 'all'}`;
  groups.set(name, [...(groups.get(name) ?? []), one]);
}
const columns = [
  'Cases',
  'Checker',
  'False passes',
  'False fails',
  'Undecided',
  'Right',
  ...(judge ? ['Judge calls'] : []),
];
console.log(`| ${columns.join(' | ')} |\n|${'---|'.repeat(columns.length)}`);
for (const [name, cases] of groups) {
  const count = (fits) => cases.filter(fits).length;
  const wrongly = (right) =>
    `${count((one) => one.right === right && isWrong(one))} of ${count((one) => one.right === right)}`;
  const undecided = count(({ passed }) => passed === null);
  const right = Math.round((1000 * (cases.length - undecided - count(isWrong))) / cases.length) / 10;
  const calls = judge ? [cases.reduce((sum, one) => sum + one.calls, 0)] : [];
  console.log(`| ${[name, wrongly('fail'), wrongly('pass'), undecided, `${right}%`, ...calls].join(' | ')} |`);
}
for (const one of values.list ? played.filter(isWrong) : []) console.log(JSON.stringify(one));

function isWrong({ passed, right }) {
  return passed !== null && passed !== (right === 'pass');
}
