import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { readDocument } from '../../../config/document.ts';
import { yamlLibrary } from '../../../config/libraries.ts';
import { projectFileIn, STORE_FOLDER } from '../../../config/project-file.ts';
import { DEFAULT_SYSTEM } from '../../../project/declarations.ts';
import { fileNameOf } from '../../../store/committed.ts';
import { InputError } from '../../../util/errors.ts';
import { replaceFile } from '../../../util/files.ts';
import { readStamped, stamp } from '../../../util/stamped-file.ts';
import { shellWord } from '../../../util/text.ts';
import { asFields, type Fields } from '../../../wire/fields.ts';
import { nodeSetup } from './node-steps.ts';
import { type ProjectCommand, pythonSetup } from './python-steps.ts';
import { Repository, runIn, type Step } from './repository.ts';
import { findVariables, type Variables, withDefaults } from './variables.ts';

const DEFAULT_BASELINE = 'baselines/main.json';
const TIMEOUT_MINUTES = 60;
const HAS_NO_SECRETS =
  "(github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]')";

export interface Workflow {
  /** From the top of the repository. */
  file: string;
  /** `kept` is a file that someone has edited or written. */
  status: 'written' | 'updated' | 'unchanged' | 'kept';
  /** From the project's folder. */
  baseline: string;
  /** The repository's secrets and variables that it reads. */
  secrets: string[];
  variables: string[];
  /** What is left to do before the check can pass. */
  toDo: string[];
}

/** Writes the pull-request check for a project file. It loads none of the project's code, and needs none of its keys. */
export async function writeGithubWorkflow(projectFile: string): Promise<Workflow> {
  const root = dirname(resolve(projectFile));
  const name = relative(process.cwd(), projectFile);
  const project = asFields((await readDocument(projectFile, name)).value);
  if (!project.system) throw new InputError({ file: name, field: 'system', message: 'This is required.' });
  const repository = new Repository(root);
  const folder = repository.pathOf(root);
  const isUsualFile = resolve(projectFile) === projectFileIn(root);
  const suffix = [folder, isUsualFile ? '' : basename(projectFile).replace(/^sparring|\.\w+$/g, '')].join(' ');
  const words = suffix.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const id = ['sparring', ...words].join('-');
  const title = `Sparring ${words.join('-')}`.trimEnd();

  const commands = listCommands(project, root, repository);
  const system = asFields(project.system);
  const modules = [system.agent, system.callable, project.tools, ...commands.map(({ run }) => run)];
  const node = nodeSetup(repository, folder, /(?:^|[\s/])(?:dist|build)\/|\bnext start\b/.test(modules.join(' ')));
  const python = pythonSetup(repository, commands);
  // A lockfile also names the SDKs that are only installed along with another package.
  const lists = python.manifests.map((path) =>
    path.replace(/(?:uv|poetry)\.lock$/, 'pyproject.toml').replace(/\.lock$/, ''),
  );
  const variables = findVariables(project, repository, folder, [
    ...repository.above(folder, ['package.json']).slice(0, 1),
    ...lists,
  ]);
  const baseline = findBaseline(root, withDefaults(system.name) ?? DEFAULT_SYSTEM);
  const choice = isUsualFile ? '' : ` --project ${shellWord(basename(projectFile))}`;
  const setup = [...node.steps, ...python.steps];
  // GitHub evaluates this anywhere in a workflow, also between quotes.
  if (JSON.stringify([folder, choice, baseline, setup]).includes('${{')) {
    throw new InputError('A path of the project holds "${{", which GitHub would evaluate. Rename it.');
  }

  const steps = [
    { uses: 'actions/checkout@v6', with: { 'persist-credentials': false } },
    ...setup,
    checkStep(`${node.sparring} run${choice} --against ${shellWord(baseline)}`, folder, variables),
    uploadStep(id, folder),
  ];
  const file = `.github/workflows/${id}.yml`;
  const status = save(
    join(repository.top, file),
    renderWorkflow(id, title, steps),
    repository.pathOf(resolve(projectFile)),
  );
  const cassettes = withDefaults(asFields(project.cassettes).folder) ?? 'cassettes';
  const toDo = [
    ...(repository.isGit ? [] : ['This is not in a git repository. GitHub reads .github/ only at the top of one.']),
    ...node.toDo,
    ...python.toDo,
    ...variables.toDo,
    ...(existsSync(join(root, baseline))
      ? []
      : [`On the main branch, run: sparring run${choice} --save-baseline ${baseline}`]),
    ...listIgnored(root, [baseline, posix.join(cassettes, 'any.cassette.jsonl')]).map(
      (path) => `Git ignores ${posix.dirname(path)}/, which the check needs. Take it out of .gitignore.`,
    ),
    `Commit the workflow, ${baseline}, the measurements beside it and any cassettes.`,
  ];
  return {
    file,
    status,
    baseline,
    secrets: variables.secrets.map(storedName),
    variables: variables.settings.map(storedName),
    toDo,
  };
}

function listCommands(project: Fields, root: string, repository: Repository): ProjectCommand[] {
  const { start, command } = asFields(project.system);
  const hooks = Object.values(asFields(project.hooks)).map((hook) => asFields(hook).command);
  return [start, command, ...hooks].flatMap((given) => {
    const { run = given, cwd } = asFields(given);
    const text = withDefaults(run);
    return text ? { run: text, folder: repository.pathOf(resolve(root, withDefaults(cwd) ?? '.')) } : [];
  });
}

/** A file named after the main branch, or the one that `--save-baseline` names itself. Any other may hold only a part of the suite. */
function findBaseline(root: string, systemName: string): string {
  const saved = existsSync(join(root, 'baselines')) ? readdirSync(join(root, 'baselines')) : [];
  const names = ['main', 'master', 'trunk', 'develop', 'baseline', systemName].map((name) => fileNameOf(name));
  const name = names.find((one) => saved.includes(one));
  return name ? `baselines/${name}` : DEFAULT_BASELINE;
}

/** GitHub refuses to store a name that starts with GITHUB_. */
function storedName(name: string): string {
  return name.toUpperCase().replace(/^GITHUB_/, 'SPARRING_GITHUB_');
}

function checkStep(run: string, folder: string, { secrets, settings, needsReplay }: Variables): Step {
  const expression = (inside: string): string => `\${{ ${inside} }}`;
  const dependsOnSecrets = secrets.length > 0 && !needsReplay;
  const mode = dependsOnSecrets ? '"$CASSETTE_MODE"' : needsReplay ? '--replay' : '--no-record';
  const env = [
    ...secrets.map((name) => [name, expression(`secrets.${storedName(name)}`)]),
    ...settings.map((name) => [name, expression(`vars.${storedName(name)} || secrets.${storedName(name)}`)]),
    ...(dependsOnSecrets ? [['CASSETTE_MODE', expression(`${HAS_NO_SECRETS} && '--replay' || '--no-record'`)]] : []),
  ];
  return {
    name: 'Compare with the baseline',
    ...runIn(folder, `${run} ${mode} \\`, '  --markdown "$GITHUB_STEP_SUMMARY" --junit reports/sparring.xml'),
    env: env.length > 0 ? Object.fromEntries(env) : undefined,
  };
}

function uploadStep(name: string, folder: string): Step {
  const path = ['reports', STORE_FOLDER].map((inner) => `${posix.join(folder, inner)}/\n`).join('');
  return { uses: 'actions/upload-artifact@v7', if: 'failure()', with: { name, path, 'include-hidden-files': true } };
}

function renderWorkflow(id: string, name: string, steps: readonly Step[]): string {
  const workflow = {
    name,
    on: 'pull_request',
    permissions: { contents: 'read' },
    // A run for a commit that has been replaced would still be paid for.
    concurrency: { group: `${id}-\${{ github.ref }}`, 'cancel-in-progress': true },
    jobs: { conversations: { 'runs-on': 'ubuntu-latest', 'timeout-minutes': TIMEOUT_MINUTES, steps } },
  };
  return yamlLibrary().stringify(workflow, { lineWidth: 0, blockQuote: 'literal' });
}

function save(path: string, body: string, projectFile: string): Workflow['status'] {
  const detail = `for ${projectFile.replace(/\s/g, ' ')}`;
  const text = stamp('init --ci github', body, detail);
  const existing = readStamped(path);
  if (existing && (existing.isEdited || existing.detail !== detail)) return 'kept';
  if (existing?.text === text) return 'unchanged';
  replaceFile(path, text);
  return existing ? 'updated' : 'written';
}

/** None where git is missing, or the folder is no repository. */
function listIgnored(root: string, paths: readonly string[]): string[] {
  const { stdout } = spawnSync('git', ['check-ignore', '-z', '--stdin'], {
    cwd: root,
    input: paths.join('\0'),
    encoding: 'utf8',
  });
  return (stdout ?? '').split('\0').filter(Boolean);
}
