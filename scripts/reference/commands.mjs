import { code, link, page, plain, table } from './markdown.mjs';
import { importSource } from './source.mjs';

const INTRODUCTION = `This page has what \`sparring COMMAND --help\` prints. A run is named by its id, a unique prefix of one, or \`latest\`. Commands that only read runs need no project file.

With \`--json\`, stdout is [one object](formats.md#json-output) with snake_case keys, or \`{ error, problems }\`. Progress, and whatever your modules log, go to stderr. An option that names an output replaces only an empty file or an earlier output of the same kind, and is checked before any model is called.`;

const EXIT_CODES = [
  ['0', 'Done, or PASS. `run` measures, so failed conversations alone do not change this.'],
  ['1', 'FAIL, a regression from a baseline, or lint errors'],
  ['2', 'Bad input or usage'],
  ['3', 'INSUFFICIENT_EVIDENCE, or an incomplete run'],
  ['130', 'Interrupted'],
];

/** The commands that do something, as opposed to groups such as `runs`. */
export function leavesOf(command, path = []) {
  if (command.commands.length === 0) return [{ name: path.join(' '), command }];
  return command.commands.flatMap((child) => leavesOf(child, [...path, child.name()]));
}

export async function commandsPage() {
  const { programFor } = await importSource('cli/program.ts');
  const commands = leavesOf(await programFor([]));
  const options = commands.map(({ command }) => optionRows(command));
  const isShared = (row) => options.every((rows) => rows.some((other) => String(other) === String(row)));
  const overview = commands.map(({ name, command }) => [link(code(name), name), plain(command.description())]);
  return page('Commands', [
    INTRODUCTION,
    table(['Command', 'Purpose'], overview),
    '## Exit codes',
    table(['Code', 'Meaning'], EXIT_CODES),
    '## Options of every command',
    table(['Option', 'Meaning'], options[0].filter(isShared)),
    ...commands.flatMap(({ name, command }, index) => {
      const rows = [...argumentRows(command), ...options[index].filter((row) => !isShared(row))];
      return [
        `## ${name}`,
        `${plain(command.description())}: ${code(`sparring ${name} ${command.usage()}`)}`,
        rows.length > 0 && table(['Argument or option', 'Meaning'], rows),
        `\`\`\`sh\n${examplesOf(name, command)}\n\`\`\``,
      ];
    }),
  ]);
}

function optionRows(command) {
  const help = command.createHelp();
  return help.visibleOptions(command).map((option) => [code(option.flags), plain(help.optionDescription(option))]);
}

function argumentRows(command) {
  const help = command.createHelp();
  return help
    .visibleArguments(command)
    .map((argument) => [code(argument.name()), plain(help.argumentDescription(argument))]);
}

function examplesOf(name, command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const [, examples] = help.split('\nExamples:\n');
  if (!examples) throw new Error(`The help of "${name}" has no example.`);
  return examples.replace(/^ +/gm, '').trim();
}
