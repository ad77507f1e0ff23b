import { CHECKERS } from './descriptions.mjs';
import { code, page, plain, table } from './markdown.mjs';
import { importSource } from './source.mjs';

const INTRODUCTION = `Write a checker as \`{ name: never_call, tool: refund }\`, under \`checker\` in a constraint, a goal or an entry of \`every_conversation\`. [Check what the agent says and does](../guide/checks.md) has examples, and [How verdicts are decided](verdicts.md#built-in-checkers) has the exact rules.`;

export async function checkersPage() {
  const { BUILT_IN_CHECKERS } = await importSource('check/checkers/catalogue.ts');
  requireSameKeys('The built-in checkers', BUILT_IN_CHECKERS, CHECKERS);
  const sections = Object.entries(BUILT_IN_CHECKERS).flatMap(([name, { settings, critical }]) => {
    const [summary, descriptions] = CHECKERS[name];
    requireSameKeys(`The settings of ${name}`, settings.entries, descriptions);
    const rows = Object.entries(descriptions).map(([key, description]) => [
      code(key),
      `${settings.entries[key].type === 'optional' ? '' : '**Required.** '}${plain(description)}`,
    ]);
    const note = critical ? ' It is critical unless it has `critical: false`.' : '';
    return [`## ${name}`, summary + note, table(['Setting', 'Meaning'], rows)];
  });
  return page('Built-in checkers', [INTRODUCTION, ...sections]);
}

function requireSameKeys(subject, actual, described) {
  const [wanted, given] = [actual, described].map((object) => Object.keys(object).sort().join(', '));
  if (wanted !== given) throw new Error(`${subject} are ${wanted}, but descriptions.mjs has ${given}.`);
}
