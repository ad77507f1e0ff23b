import { posix } from 'node:path';
import { shellWord } from '../../../util/text.ts';
import { type Repository, runIn, type Step } from './repository.ts';

const DEFAULT_PYTHON = '3.13';
const USES_PYTHON =
  /\.py\b|(?:^|[\s/\\])(?:python[\d.]*|uvicorn|gunicorn|hypercorn|flask|fastapi|adk|uvx?|poetry|pipenv)(?:\s|\.exe|$)/;
const OTHER_RUNTIME = /^(?:go|cargo|java|mvn|\.\/mvnw|gradle|\.\/gradlew|dotnet|ruby|bundle|php|mix|deno)\b/;
/** In the order of preference within one folder. */
const MANIFESTS = ['uv.lock', 'poetry.lock', 'Pipfile.lock', 'requirements.txt', 'pyproject.toml'];

/** A command that Sparring runs, and its folder in the repository. */
export interface ProjectCommand {
  run: string;
  folder: string;
}

export interface PythonSetup {
  steps: Step[];
  /** The files that list its packages. */
  manifests: string[];
  toDo: string[];
}

/** Installs Python and the packages of the commands that need it. The first command's environment is first on the PATH. */
export function pythonSetup(repository: Repository, commands: readonly ProjectCommand[]): PythonSetup {
  const toDo = commands.flatMap(({ run }) => [
    ...(OTHER_RUNTIME.exec(run) ?? []).map((name) => `Add steps that set up ${name} and the agent's dependencies.`),
    ...(/\\Scripts\\|\.exe\b/.test(run)
      ? ['A command has a Windows path, and the workflow runs on Linux. Write it as python.']
      : []),
  ]);
  const found = commands.flatMap((command) => {
    const script = /(?:^|\s)([\w./-]+)\/[\w-]+\.py\b/.exec(command.run)?.[1] ?? '.';
    const manifest = [posix.join(command.folder, script), command.folder].flatMap((folder) =>
      repository.above(folder, MANIFESTS),
    )[0];
    // A shell script or make may start Python without naming it.
    const mayUsePython = manifest !== undefined && /^(?:make|sh|bash|just|\.\/)/.test(command.run);
    return USES_PYTHON.test(command.run) || mayUsePython ? { ...command, manifest } : [];
  });
  const [first] = found;
  if (!first) return { steps: [], manifests: [], toDo };
  const manifests = [...new Set(found.flatMap(({ manifest }) => manifest ?? []))];
  if (manifests.length === 0)
    toDo.push('If the Python code needs packages, list them in a requirements.txt, and run this again.');
  const [versionFile] = repository.above(posix.dirname(manifests[0] ?? `${first.folder}/.`), ['.python-version']);
  const usesUv = manifests.some((path) => path.endsWith('uv.lock')) || found.some(({ run }) => /\buvx?\s/.test(run));
  const installs = (manifests.length > 0 ? manifests : [undefined]).map((manifest) =>
    installStep(found.find((one) => one.manifest === manifest) ?? first, manifest),
  );
  const steps = [
    {
      uses: 'actions/setup-python@v6',
      with: versionFile ? { 'python-version-file': versionFile } : { 'python-version': DEFAULT_PYTHON },
    },
    ...(usesUv ? [runIn('.', 'pipx install uv')] : []),
    ...installs.reverse(),
  ];
  return { steps, manifests, toDo };
}

function installStep({ run, folder }: ProjectCommand, manifest?: string): Step {
  const home = manifest ? posix.dirname(manifest) : folder;
  // The environment goes where the command looks for it.
  const named = /(?:^|\s)([\w.][\w./-]*)\/bin\/\w/.exec(run)?.[1];
  const venv = named ? posix.relative(`/${home}`, `/${posix.join(folder, named)}`) : '.venv';
  const tool = (name: string, command: string): string[] => [`pipx install ${name}`, command];
  const installs: Record<string, string[]> = {
    'uv.lock': ['uv sync --locked --active'],
    'poetry.lock': tool('poetry', 'poetry install --no-interaction'),
    'Pipfile.lock': tool('pipenv', 'pipenv sync'),
    'requirements.txt': ['pip install -r requirements.txt'],
    'pyproject.toml': ['pip install -e .'],
  };
  return runIn(
    home,
    `python -m venv ${shellWord(venv)}`,
    `source ${shellWord(`${venv}/bin/activate`)}`,
    ...(installs[posix.basename(manifest ?? '')] ?? []),
    'echo "$VIRTUAL_ENV/bin" >> "$GITHUB_PATH"',
    'echo "VIRTUAL_ENV=$VIRTUAL_ENV" >> "$GITHUB_ENV"',
  );
}
