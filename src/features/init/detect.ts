import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NOT_SOURCES } from '../../agent/process/sources.ts';
import { globLibrary } from '../../config/libraries.ts';
import { resolveReference } from '../../config/module.ts';
import { InputError } from '../../util/errors.ts';
import type { AgentChoices } from './choose-agent.ts';

/** A way of reaching an agent that the folder's files suggest. Only a turn can show that it is right. */
export interface Sighting {
  file: string;
  /** What the file seems to be. */
  what: string;
  choices: AgentChoices;
}

const MAX_FILES = 2000;
/** Not a framework's usual port, on which the team's own server may be running. */
const PORT = 8731;
const DECLARED_AGENT =
  /^(?:export\s+default|(export\s+)?const\s+(\w+)[^=\n]*=)\s*(?:await\s+)?(?:new\s+(?:ToolLoop)?Agent\b|Agent\.create\b|create(?:React)?Agent\b|(?:(?!\n(?:export|const)\b)[^;=])*?\.compile\(|new\s+StateGraph\b(?:(?!\n(?:export|const)\b)[\s\S])*?\.compile\()/gm;
const EXPORTED_FUNCTION =
  /^export\s+(?:(?:async\s+)?function\s+(\w+)|const\s+(\w+)[^=\n]*=\s*(?:async\s*)?(?:function\b|\w+\s*=>|\())/gm;
const DEFAULT_EXPORT = /^export\s+default\b|^export\s*\{[^}]*\bdefault\b|\bmodule\.exports\b/m;
const FRAMEWORK = /from\s+['"](?:@openai\/agents|@mastra\/core|@langchain\/langgraph|langchain|ai)['"/]/;
const PYTHON_APP =
  /^(\w+)(?:\s*:\s*\w+)?\s*=\s*(?:fastapi\.)?(?:FastAPI\(|\w+\.to_(a2a|ag_ui)\(|to_(a2a)\(|(A2A)\w*Application\()/m;
const PROVIDERS = [
  {
    uses: /(?:import|from)\s+anthropic|langchain_anthropic|['"]anthropic:|@anthropic-ai\/sdk|@ai-sdk\/anthropic/,
    variable: 'ANTHROPIC_BASE_URL',
    url: 'https://api.anthropic.com',
  },
  {
    uses: /(?:import|from)\s+(?:openai|agents)\b|langchain_openai|['"]openai[\w-]*:|models\.openai|['"](?:openai|@ai-sdk\/openai)['"]/,
    variable: 'OPENAI_BASE_URL',
    url: 'https://api.openai.com/v1',
  },
];

/** Reads the folder's code, and runs none of it. */
export function findAgents(root: string): Sighting[] {
  const options = { cwd: root, ignore: NOT_SOURCES, deep: 5, followSymbolicLinks: false };
  const names = globLibrary().globSync('**/*.{py,ts,mts,js,mjs}', options).sort().slice(0, MAX_FILES);
  const files = names.map((file) => ({ file, text: readFileSync(join(root, file), 'utf8') }));
  const used = PROVIDERS.filter(({ uses }) => files.some(({ text }) => uses.test(text)));
  const modelProxy = used.map(({ variable, url }) => process.env[variable] || url);
  const origin = `http://127.0.0.1:${PORT}`;
  const python =
    ['.venv/bin/python', 'venv/bin/python', '.venv\\Scripts\\python.exe'].find((path) =>
      existsSync(join(root, path)),
    ) ?? 'python3';

  const started = files.flatMap(({ file, text }): Sighting[] => {
    // Only such a name is put into a command.
    if (!/^[\w./-]+$/.test(file)) return [];
    const [, app, ...made] = (file.endsWith('.py') && PYTHON_APP.exec(text)) || [];
    if (app) {
      const start = `${python} -m uvicorn ${file.slice(0, -'.py'.length).replaceAll('/', '.')}:${app} --port ${PORT}`;
      const protocol = made.find(Boolean)?.toLowerCase();
      const way = protocol === 'a2a' ? { a2a: origin } : protocol ? { agUi: origin } : { http: origin };
      return [{ file, what: 'a Python server', choices: { start, ...way, modelProxy } }];
    }
    const route = /^(?:src\/)?app(\/.*)\/route\.[jt]s$/.exec(file)?.[1];
    if (route && /UIMessageStream|createAgentUIStream/.test(text)) {
      const start = `npx next dev --hostname 127.0.0.1 --port ${PORT}`;
      return [
        {
          file,
          what: 'a useChat route',
          choices: { start, http: origin + route, format: 'ai_sdk', reading: { tool_calls: true } },
        },
      ];
    }
    if (!/\bstdin\b/.test(text) || !text.includes('conversation_id')) return [];
    const command = `${file.endsWith('.py') ? python : file.endsWith('ts') ? 'npx tsx' : 'node'} ${file}`;
    return [{ file, what: 'a program that reads turns', choices: { command, modelProxy } }];
  });
  // An agent that a server imports is tested through that server.
  if (started.length > 0) return started;
  return files
    .filter(({ file, text }) => !file.endsWith('.py') && FRAMEWORK.test(text))
    .flatMap(({ file, text }) =>
      exportedAgents(text).map((name) => ({
        file,
        what: "a framework's agent",
        choices: { agent: name === 'default' ? file : `${file}:${name}` },
      })),
    );
}

/** The name under which each agent is exported, in its declaration or later. */
function exportedAgents(text: string): string[] {
  const listed = [...text.matchAll(/^export\s*\{([^}]*)\}(?!\s*from\b)/gm)].flatMap(([, list = '']) =>
    list.split(',').map((entry) => entry.trim().split(/\s+as\s+/)),
  );
  const [, byDefault] = /^export\s+default\s+(\w+)\s*(?:;|$)/m.exec(text) ?? [];
  return [...text.matchAll(DECLARED_AGENT)].flatMap(([, isExported, name]) => {
    if (!name || name === byDefault) return 'default';
    return isExported ? name : (listed.find(([local]) => local === name)?.at(-1) ?? []);
  });
}

/** A reference that names the module's agent, where the module has no default export. It runs none of the code. */
export function withExportName(reference: string, root: string): string {
  const { file, name } = resolveReference(reference, root);
  const text = readFileSync(file, 'utf8');
  if (name || DEFAULT_EXPORT.test(text)) return reference;
  const agents = FRAMEWORK.test(text) ? exportedAgents(text) : [];
  const names =
    agents.length > 0 ? agents : [...text.matchAll(EXPORTED_FUNCTION)].map(([, one, other]) => one ?? other);
  const sightings = [...new Set(names)].map((one) => ({
    file: reference,
    what: 'an export',
    choices: { agent: `${reference}:${one}` },
  }));
  return onlyAgent(sightings)?.choices.agent ?? reference;
}

/** The only one. To choose among several would be a guess. */
export function onlyAgent(sightings: readonly Sighting[]): Sighting | undefined {
  if (sightings.length <= 1) return sightings[0];
  const options = sightings.slice(0, 8).map(({ file, choices }) => `  ${spellFlags(choices)}  # ${file}`);
  throw new InputError(
    ['More than one agent is here, so nothing was written. Add one of these to the command:', ...options].join('\n'),
  );
}

function spellFlags({ agent, command, start, http, a2a, agUi, format, modelProxy = [] }: AgentChoices): string {
  const flags = [
    ...Object.entries({ agent, command, start, http, a2a, 'ag-ui': agUi, format }),
    ...modelProxy.map((url) => ['model-proxy', url]),
  ];
  return flags
    .flatMap(([name, value]) => (value ? `--${name} ${value.includes(' ') ? `"${value}"` : value}` : []))
    .join(' ');
}
